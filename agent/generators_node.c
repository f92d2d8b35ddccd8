/*
 * Node draws ahead from OpenSSL, for crypto.randomUUID and crypto.randomInt. The two buffers are variables of its
 * module internal/crypto/random, which V8 keeps in a Context. Each clone refills them; to mark them as used up instead
 * would break a call that was frozen half-way.
 */
#include <string.h>

#include "recogniser.h"

enum { UUID_BATCH = 128, UUID_BYTES = 16 * UUID_BATCH, INTEGER_BYTES = 6 * 1024, MAX_SLOTS = 200, OBJECT_WORDS = 12 };

/* A value is either a small integer, in the upper half of its word, or the address of an object plus one. */
static bool is_object(uint64_t value) { return (value & 7) == 1; }
static bool is_integer_below(uint64_t value, uint32_t limit) { return (uint32_t)value == 0 && value >> 32 < limit; }

static uint64_t field(struct process *process, uint64_t object, size_t index) {
    return is_object(object) ? peek_word(process, object - 1 + index * 8) : 0;
}

static bool begin(struct process *process) {
    return exported_symbol(process, "", "node_module_register") ||
           exported_symbol(process, "libnode.", "node_module_register");
}

/* An object starts with its map, and the map of all maps is its own. A moved one starts with its new address. */
static bool is_in_place(struct process *process, uint64_t object) {
    uint64_t map_of_maps = field(process, field(process, object, 0), 0);
    return map_of_maps && field(process, map_of_maps, 0) == map_of_maps;
}

static bool lists_name(struct process *process, uint64_t list, size_t length, const char *name) {
    for (size_t i = 1; i < length; i++) {
        uint64_t text = field(process, list, i);
        if (field(process, text, 1) >> 32 == strlen(name) && peek_equals(process, text - 1 + 16, name, strlen(name)))
            return true;
    }
    return false;
}

/* A ScopeInfo lists its variables' names, or if they are many has a hash table of them among its first fields. */
static bool declares(struct process *process, uint64_t scope, size_t slots, const char *name) {
    if (lists_name(process, scope, slots + OBJECT_WORDS, name)) return true;
    for (size_t i = 1; i < OBJECT_WORDS; i++) {
        uint64_t table = field(process, scope, i), length = field(process, table, 1);
        if (is_integer_below(length, 8 * MAX_SLOTS) && lists_name(process, table, (length >> 32) + 2, name))
            return true;
    }
    return false;
}

/* Versions differ in where an object has these: its size in bytes, and right after it the address of the bytes. */
static bool has_bytes(struct process *process, uint64_t object, uint64_t size, uint64_t bytes) {
    for (size_t i = 3; i + 1 < OBJECT_WORDS; i++) {
        if (field(process, object, i) == size && field(process, object, i + 1) == bytes) return true;
    }
    return false;
}

/* A typed array and its ArrayBuffer must agree. The array's padding can look like an address, so each is tried. */
static bool refill_if_sized(struct process *process, uint64_t array, uint32_t size) {
    for (size_t at = 3; at + 1 < OBJECT_WORDS; at++) {
        uint64_t bytes = field(process, array, at + 1);
        if (field(process, array, at) != size || bytes % 8 != 0 || !mapping_at(process, bytes)) continue;
        for (size_t i = 3; i < OBJECT_WORDS / 2; i++) {
            if (has_bytes(process, field(process, array, i), size, bytes))
                return refill_in_clones(process, bytes, size);
        }
    }
    return true;
}

/* A Context starts with its map, its number of slots and its ScopeInfo. */
static bool refill_context_around(struct process *process, uint64_t slot) {
    for (size_t index = 3; index < MAX_SLOTS; index++) {
        uint64_t context = slot - index * 8 + 1, length = field(process, context, 1), slots = length >> 32;
        if (!is_integer_below(length, MAX_SLOTS) || slots + 2 <= index || !is_in_place(process, context)) continue;
        uint64_t scope = field(process, context, 2);
        if (!declares(process, scope, slots, "uuidData") || !declares(process, scope, slots, "randomCache")) continue;
        for (size_t i = 3; i < slots + 2; i++) {
            uint64_t value = field(process, context, i);
            if (!is_in_place(process, value)) continue;
            if (!refill_if_sized(process, value, UUID_BYTES) || !refill_if_sized(process, value, INTEGER_BYTES))
                return false;
        }
        break;
    }
    return true;
}

/* The module declares these in a row: kBatchSize, uuidData, uuidNotBuffered, uuidBatch. */
static bool look(struct process *process, const struct page *page) {
    for (size_t i = 0; i < PAGE_WORDS; i++) {
        if (page->words[i] != (uint64_t)UUID_BATCH << 32) continue;
        uint64_t slot = page->address + i * 8, next[3];
        if (peek(process, slot + 8, next, sizeof next) && is_object(next[0]) && is_object(next[1]) &&
            is_integer_below(next[2], UUID_BATCH) && !refill_context_around(process, slot))
            return false;
    }
    return true;
}

const struct recogniser node_generators = {begin, look, NULL};
