/* Feeds the agent's tar reader archives, whole and damaged, over a kernel that only pretends. */
#include "../../agent/tar_unpack.c"
#include "fuzz.h"
#include "guest-kernel.h"

enum { ROUNDS = 30000 };

static void add_member(char type, const void *content, size_t size) {
    struct tar_header header = {.mode = "0000644", .uid = "0001750", .gid = "\x80\0\0\0\1", .type = type};
    strcpy(header.name, ANY_TEXT(".", "top", "top/file", "top/a/b", "/top"));
    strcpy(header.link, "top/file");
    snprintf(header.size, sizeof header.size, "%011o", (unsigned)size);
    add(&header, sizeof header);
    add(content, size);
    add_run(0, -size % TAR_BLOCK);
}

/* They are damaged on their own as well, so that the header around them stays true. */
static struct sample *make_records(void) {
    static struct sample records;
    sample.length = 0;
    for (int count = 1 + rand() % 3; count > 0; count--) {
        const char *key = ANY_TEXT("path", "linkpath", "size", "uid", "gid", "mtime", "other");
        int digits = ANY_NUMBER(1, 1, 1, 120, PATH_MAX - 8) + rand() % 10;
        char start[32];
        add(start, sprintf(start, "%05zu %s=", strlen(key) + 8 + digits, key));
        add_run('0', digits);
        add("\n", 1);
    }
    /* One that is all length. */
    if (one_in(8)) add("00005", 5);
    damage();
    memcpy(records.bytes, sample.bytes, records.length = sample.length);
    return &records;
}

static void make_archive(void) {
    static const char content[700];
    const struct sample *records = make_records();
    sample.length = 0;
    for (int count = 1 + rand() % 3; count > 0; count--) {
        char type = '0' + rand() % 7;
        if (one_in(2)) add_member('x', records->bytes, records->length);
        add_member(type, content, type == '0' ? rand() % sizeof content : 0);
    }
    add_run(0, 2 * TAR_BLOCK);
    if (one_in(2)) damage();
}

/* In the guest, a process reads one archive. */
static void forget_archive(void) {
    *top = '\0';
    for (struct folder_time *next; folder_times; folder_times = next) {
        next = folder_times->next;
        free(folder_times);
    }
}

int main(void) {
    static struct account owner;
    fuzz_begin();
    int unpacked = 0;
    for (int round = 0; round < ROUNDS; round++) {
        make_archive();
        faulty = one_in(8);
        FILE *archive = fmemopen(sample.bytes, sample.length, "r");
        char *target = strdup(ANY_TEXT("/data", "/data/new/", "new", "/", ""));
        unpacked += tar_unpack(archive, target, one_in(2) ? TAR_INTO : TAR_AS_COPY, one_in(2) ? &owner : NULL);
        free(target);
        fclose(archive);
        forget_archive();
    }
    CHECK(unpacked > ROUNDS / 10);
    fuzz_end(ROUNDS);
}
