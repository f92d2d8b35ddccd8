/* Reads and writes a disk under two layers, held in memory. A whole disk must act as an array; no lower layer may
 * change. */
#include "../keeper/layers.c"
#include "fuzz.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { DISKS = 600, REQUESTS = 20, DISK_BYTES = 3 * CLUSTER + 512, FILE_BYTES = 12 * CLUSTER };
enum { BASE, LOWER, TOP, FILES };

static char files[FILES][FILE_BYTES], model[DISK_BYTES], bytes[DISK_BYTES];
static off_t top_bytes;

static bool fits(size_t count, uint64_t place) { return place <= FILE_BYTES && count <= FILE_BYTES - place; }
off_t PRETEND(lseek)(int file, off_t offset, int from) { return file == BASE ? DISK_BYTES : top_bytes; }
int PRETEND(ftruncate)(int file, off_t length) { return top_bytes = length, 0; }

ssize_t PRETEND(pread)(int file, void *into, size_t count, uint64_t place) {
    return fits(count, place) ? memcpy(into, files[file] + place, count), count : 0;
}

ssize_t PRETEND(pwrite)(int file, const void *from, size_t count, uint64_t place) {
    CHECK(file == TOP);
    return fits(count, place) ? memcpy(files[file] + place, from, count), count : 0;
}

int PRETEND(fallocate)(int file, int mode, uint64_t place, size_t count) {
    CHECK(file == TOP);
    return fits(count, place) && one_in(2) ? memset(files[file] + place, 0, count), 0 : -1;
}

/* Its one table lies in the second cluster. Returns whether it is whole. */
static bool make_layer(char *file) {
    struct header header = {.magic = htobe32(0x514649FB),
                            .cluster_bits = htobe32(CLUSTER_BITS),
                            .bytes = htobe64(DISK_BYTES),
                            .l1_entries = htobe32(1),
                            .l1_place = htobe64(sizeof header),
                            .refcount_table = htobe64(2 * CLUSTER)};
    sample.length = 0;
    add(&header, sizeof header);
    add_number(htobe64(CLUSTER), 8);
    add_run(0, 32);
    bool whole = one_in(2);
    if (!whole) damage();
    memset(file, 0, FILE_BYTES);
    memcpy(file, sample.bytes, sizeof header + 8);
    memcpy(file + CLUSTER, sample.bytes + sizeof header + 8, 32);
    return whole;
}

static void ask(struct layers *disk, bool whole) {
    size_t offset = one_in(2) ? rand() % 4 * CLUSTER : rand() % DISK_BYTES;
    size_t count = 1 + (ANY_NUMBER(0, CLUSTER - 1, CLUSTER) + (one_in(2) ? 0 : rand() % 600)) % (DISK_BYTES - offset);
    int fill = ANY_NUMBER(-1, -1, 0, 'a', 'b');
    if (fill >= 0) memset(model + offset, fill, count);
    bool done = fill < 0 ? layers_read(disk, bytes, count, offset) && memcmp(bytes, model + offset, count) == 0
                : fill   ? layers_write(disk, model + offset, count, offset)
                         : layers_zero(disk, count, offset);
    CHECK(done || !whole);
}

static struct layers *open_disk(void) { return layers_open((int[]){BASE, LOWER, TOP}, FILES); }

int main(void) {
    fuzz_begin();
    memset(files[BASE], 'x', DISK_BYTES);
    for (int round = 0; round < DISKS; round++) {
        bool whole = make_layer(files[LOWER]);
        whole &= make_layer(files[TOP]);
        top_bytes = 4 * CLUSTER;
        memcpy(model, files[BASE], DISK_BYTES);
        struct layers *disk = open_disk();
        for (int request = 0; disk && request < REQUESTS; request++) {
            ask(disk, whole);
            if (one_in(REQUESTS)) disk = layers_flush(disk) ? open_disk() : NULL;
        }
        CHECK(disk || !whole);
    }
    fuzz_end(DISKS * REQUESTS);
}
