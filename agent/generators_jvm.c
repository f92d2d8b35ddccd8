/*
 * HotSpot's SecureRandom. An object is known by the class in its header, and only a number inside that very object is
 * written. So a dead copy that the collector has left behind does no harm.
 */
#include <string.h>
#include <time.h>

#include "recogniser.h"
#include "util.h"

enum { MAX_INT = 0x7FFFFFFF, COMPACT_CLASS_SHIFT = 42, DAY_MILLIS = 24 * 3600 * 1000, MAX_ENTRIES = 10000 };

/* From the table that the JVM exports for debuggers. */
static struct {
    uint64_t class_base, class_shift, class_name, name_length, name_bytes;
} jvm;

static uint64_t now_millis;

struct table_entry {
    uint64_t type, field, field_type, is_static, offset, address;
};

static bool is_text(struct process *process, uint64_t address, const char *text) {
    return peek_equals(process, address, text, strlen(text) + 1);
}

static void read_entry(struct process *process, const struct table_entry *entry) {
    if (is_text(process, entry->type, "Klass")) {
        if (is_text(process, entry->field, "_name")) jvm.class_name = entry->offset;
    } else if (is_text(process, entry->type, "Symbol")) {
        if (is_text(process, entry->field, "_length")) jvm.name_length = entry->offset;
        if (is_text(process, entry->field, "_body")) jvm.name_bytes = entry->offset;
    } else if (is_text(process, entry->type, "CompressedKlassPointers") || is_text(process, entry->type, "Universe")) {
        if (is_text(process, entry->field, "_narrow_klass._base") || is_text(process, entry->field, "_base"))
            jvm.class_base = peek_word(process, entry->address);
        if (is_text(process, entry->field, "_narrow_klass._shift") || is_text(process, entry->field, "_shift"))
            jvm.class_shift = peek_word(process, entry->address) & 31;
    }
}

static bool begin(struct process *process) {
    struct table_entry entry;
    uint64_t table = peek_word(process, exported_symbol(process, "libjvm.so", "gHotSpotVMStructs"));
    memset(&jvm, 0, sizeof jvm);
    for (int i = 0; i < MAX_ENTRIES && peek(process, table + i * sizeof entry, &entry, sizeof entry) && entry.type; i++)
        read_entry(process, &entry);
    now_millis = time(NULL) * 1000ULL;
    return jvm.class_name && jvm.name_bytes;
}

static bool is_named(struct process *process, uint64_t class, const char *name) {
    uint64_t symbol = peek_word(process, class + jvm.class_name);
    uint16_t length = strlen(name);
    return symbol && peek_equals(process, symbol + jvm.name_length, &length, sizeof length) &&
           peek_equals(process, symbol + jvm.name_bytes, name, length);
}

/* A header is 12 bytes long; or 8 if it is compact, and 16 if its class pointer is not compressed. */
static bool is_instance(struct process *process, uint64_t object, int header_bytes, const char *name) {
    if (object % 8) return false;
    uint64_t word = peek_word(process, object + (header_bytes == 8 ? 0 : 8));
    uint64_t narrow = header_bytes == 8 ? word >> COMPACT_CLASS_SHIFT : (uint32_t)word;
    return is_named(process, header_bytes == 16 ? word : jvm.class_base + (narrow << jvm.class_shift), name);
}

/*
 * NativePRNG, the default. Its output is a mixer's combined by XOR with a buffer from /dev/urandom, so a fresh buffer
 * is enough. That is read again once it is older than 100 ms; the time is the object's only long, and so comes first.
 */
static bool expire_buffer(struct process *process, uint64_t last_read) {
    static const char NAME[] = "sun/security/provider/NativePRNG$RandomIO";
    bool found = is_instance(process, last_read - 16, 12, NAME) || is_instance(process, last_read - 8, 8, NAME) ||
                 is_instance(process, last_read - 16, 16, NAME);
    return !found || poke(process, last_read, &(uint64_t){0}, 8);
}

/* DRBG, the default with -Djava.security.egd=file:/dev/./urandom. It reseeds when its count of draws has overflowed. */
static bool expire_drbg(struct process *process, uint64_t address) {
    static const char *names[] = {"sun/security/provider/HashDrbg", "sun/security/provider/HmacDrbg",
                                  "sun/security/provider/CtrDrbg"};
    struct {
        int32_t draws, strength, min_length, limits[5];
    } first_fields;
    static const int32_t limits[] = {MAX_INT, MAX_INT, MAX_INT, MAX_INT, MAX_INT};
    if (!peek(process, address, &first_fields, sizeof first_fields) || first_fields.strength < 128 ||
        first_fields.strength > 256 || memcmp(first_fields.limits, limits, sizeof limits) != 0)
        return true;
    for (int header_bytes = 8; header_bytes <= 16; header_bytes += 4) {
        for (size_t i = 0; i < COUNT(names); i++) {
            if (is_instance(process, address - header_bytes, header_bytes, names[i]))
                return poke(process, address, &(int32_t){INT32_MIN}, 4);
        }
    }
    return true;
}

static bool look(struct process *process, const struct page *page) {
    const uint64_t yesterday = now_millis - DAY_MILLIS, two_limits = (uint64_t)MAX_INT << 32 | MAX_INT;
    for (size_t i = 0; i < PAGE_WORDS; i++) {
        uint64_t word = page->words[i];
        if (word - yesterday > 2 * DAY_MILLIS && word != two_limits) continue;
        uint64_t address = page->address + i * 8;
        if (word == two_limits ? !expire_drbg(process, address - 12) || !expire_drbg(process, address - 16)
                               : !expire_buffer(process, address))
            return false;
    }
    return true;
}

const struct recogniser jvm_generators = {begin, look, NULL};
