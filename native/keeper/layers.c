#include "layers.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLUSTER_BITS = 16, CLUSTER = 1 << CLUSTER_BITS, TABLE_ENTRIES = CLUSTER / 8, COUNTS_PER_BLOCK = CLUSTER / 2 };
static const uint64_t PLACE = 0x00FFFFFFFFFFFE00, READS_AS_ZEROS = 1, COMPRESSED = 1ULL << 62, ONE_USER = 1ULL << 63;

struct __attribute__((packed)) header {
    uint32_t magic, version;
    uint64_t backing_name;
    uint32_t backing_name_bytes, cluster_bits;
    uint64_t bytes;
    uint32_t encryption, l1_entries;
    uint64_t l1_place, refcount_table;
    uint32_t refcount_clusters, snapshots;
    uint64_t snapshots_place, incompatible_features;
};

/* A second-level table. Its entries are big-endian, as in the file, and are read when one is first needed. */
struct table {
    uint64_t place, *entries;
    /* The entries that the file does not have yet. */
    unsigned dirty_from, dirty_to;
};

struct layer {
    int file;
    uint64_t l1_place, refcount_table;
    struct table *tables;
};

struct layers {
    int base, upper_count;
    uint64_t bytes, table_count;
    /* Clusters of the top layer's file: how many it has, and how many of those have a reference count. */
    uint64_t clusters, counted;
    bool dirty;
    struct layer uppers[];
};

/* Where a cluster's bytes lie. A file of -1 stands for zeros. */
struct source {
    int file;
    uint64_t place;
};

static bool damaged(void) { return errno = EIO, false; }

/* What lies past the end of a file is zeros. */
static bool read_at(int file, void *bytes, size_t count, uint64_t place) {
    ssize_t got = file < 0 ? 0 : pread(file, bytes, count, place);
    if (got >= 0) memset((char *)bytes + got, 0, count - got);
    return got >= 0;
}

static bool write_at(int file, const void *bytes, size_t count, uint64_t place) {
    /* A short write leaves it so. */
    errno = ENOSPC;
    return pwrite(file, bytes, count, place) == (ssize_t)count;
}

static bool open_layer(const struct layers *disk, struct layer *layer, int file) {
    struct header header;
    if (!read_at(file, &header, sizeof header, 0)) return false;
    if (be32toh(header.magic) != 0x514649FB || be32toh(header.cluster_bits) != CLUSTER_BITS ||
        be64toh(header.bytes) != disk->bytes || be32toh(header.l1_entries) < disk->table_count || header.encryption ||
        header.incompatible_features)
        return damaged();
    *layer = (struct layer){file, be64toh(header.l1_place), be64toh(header.refcount_table),
                            calloc(disk->table_count, sizeof *layer->tables)};
    uint64_t *l1 = calloc(disk->table_count, sizeof *l1);
    bool whole = l1 && layer->tables && read_at(file, l1, disk->table_count * sizeof *l1, layer->l1_place);
    for (uint64_t i = 0; whole && i < disk->table_count; i++) layer->tables[i].place = be64toh(l1[i]) & PLACE;
    free(l1);
    return whole;
}

static uint64_t units_in(uint64_t bytes, uint64_t unit) { return (bytes + unit - 1) / unit; }

struct layers *layers_open(const int *files, int count) {
    struct layers *disk = calloc(1, sizeof *disk + count * sizeof *disk->uppers);
    if (!disk) return NULL;
    disk->base = files[0];
    disk->bytes = lseek(files[0], 0, SEEK_END);
    disk->table_count = units_in(disk->bytes, (uint64_t)TABLE_ENTRIES * CLUSTER);
    disk->clusters = disk->counted = units_in(lseek(files[count - 1], 0, SEEK_END), CLUSTER);
    for (; disk->upper_count < count - 1; disk->upper_count++) {
        if (!open_layer(disk, &disk->uppers[disk->upper_count], files[disk->upper_count + 1])) return NULL;
    }
    return disk;
}

uint64_t layers_bytes(const struct layers *disk) { return disk->bytes; }

static struct layer *top_of(struct layers *disk) { return &disk->uppers[disk->upper_count - 1]; }

static bool load(const struct layer *layer, struct table *table) {
    if (table->entries) return true;
    uint64_t *entries = malloc(CLUSTER);
    if (!entries || !read_at(table->place ? layer->file : -1, entries, CLUSTER, table->place))
        return free(entries), false;
    table->entries = entries;
    return true;
}

static bool find(struct layers *disk, uint64_t cluster, struct source *found) {
    for (const struct layer *layer = top_of(disk); layer >= disk->uppers; layer--) {
        struct table *table = &layer->tables[cluster / TABLE_ENTRIES];
        if (!table->place) continue;
        if (!load(layer, table)) return false;
        uint64_t entry = be64toh(table->entries[cluster % TABLE_ENTRIES]);
        if (entry & COMPRESSED) return damaged();
        *found = (struct source){entry & READS_AS_ZEROS ? -1 : layer->file, entry & PLACE};
        if (entry & (PLACE | READS_AS_ZEROS)) return true;
    }
    *found = (struct source){disk->base, cluster * CLUSTER};
    return true;
}

static uint64_t allocate(struct layers *disk) { return disk->clusters++ * CLUSTER; }

static bool set_entry(struct layers *disk, uint64_t cluster, uint64_t entry) {
    struct table *table = &top_of(disk)->tables[cluster / TABLE_ENTRIES];
    unsigned index = cluster % TABLE_ENTRIES;
    if (!load(top_of(disk), table)) return false;
    if (!table->place) table->place = allocate(disk);
    table->entries[index] = htobe64(entry);
    if (!table->dirty_to || index < table->dirty_from) table->dirty_from = index;
    if (index >= table->dirty_to) table->dirty_to = index + 1;
    return disk->dirty = true;
}

/* How much of a range lies in its first cluster. */
static size_t piece_of(uint64_t count, uint64_t offset) {
    return count < CLUSTER - offset % CLUSTER ? count : CLUSTER - offset % CLUSTER;
}

bool layers_read(struct layers *disk, void *bytes, size_t count, uint64_t offset) {
    for (size_t done = 0, piece; done < count; done += piece, offset += piece) {
        struct source from;
        piece = piece_of(count - done, offset);
        if (!find(disk, offset / CLUSTER, &from) ||
            !read_at(from.file, (char *)bytes + done, piece, from.place + offset % CLUSTER))
            return false;
    }
    return true;
}

static bool write_piece(struct layers *disk, const void *bytes, size_t count, uint64_t offset) {
    static char copy[CLUSTER];
    int top = top_of(disk)->file;
    struct source from;
    if (!find(disk, offset / CLUSTER, &from)) return false;
    if (from.file == top) return write_at(top, bytes, count, from.place + offset % CLUSTER);
    if (count < CLUSTER && !read_at(from.file, copy, CLUSTER, from.place)) return false;
    /* Zeros around the new bytes stay a hole. */
    bool alone = count == CLUSTER || (!*copy && memcmp(copy, copy + 1, CLUSTER - 1) == 0);
    if (!alone) memcpy(copy + offset % CLUSTER, bytes, count);
    uint64_t place = allocate(disk);
    return (alone ? write_at(top, bytes, count, place + offset % CLUSTER) : write_at(top, copy, CLUSTER, place)) &&
           set_entry(disk, offset / CLUSTER, place | ONE_USER);
}

bool layers_write(struct layers *disk, const void *bytes, size_t count, uint64_t offset) {
    for (size_t done = 0, piece; done < count; done += piece, offset += piece) {
        piece = piece_of(count - done, offset);
        if (!write_piece(disk, (const char *)bytes + done, piece, offset)) return false;
    }
    return true;
}

bool layers_zero(struct layers *disk, uint64_t count, uint64_t offset) {
    static char zeros[CLUSTER];
    int top = top_of(disk)->file;
    for (size_t piece; count > 0; count -= piece, offset += piece) {
        struct source from;
        piece = piece_of(count, offset);
        if (!find(disk, offset / CLUSTER, &from)) return false;
        if (from.file < 0 || (from.file == top && fallocate(top, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                                            from.place + offset % CLUSTER, piece) == 0))
            continue;
        if (!(from.file != top && piece == CLUSTER ? set_entry(disk, offset / CLUSTER, READS_AS_ZEROS)
                                                   : write_piece(disk, zeros, piece, offset)))
            return false;
    }
    return true;
}

/* Nothing here reads the counts, but QEMU's tools do. A new block of them is itself a cluster to be counted. */
static bool count_new_clusters(struct layers *disk) {
    static uint16_t ones[COUNTS_PER_BLOCK];
    const struct layer *top = top_of(disk);
    while (disk->counted < disk->clusters) {
        uint64_t block, first = disk->counted % COUNTS_PER_BLOCK, count = 0,
                        slot = top->refcount_table + disk->counted / COUNTS_PER_BLOCK * sizeof block;
        if (!read_at(top->file, &block, sizeof block, slot)) return false;
        if (!block && (block = htobe64(allocate(disk)), !write_at(top->file, &block, sizeof block, slot))) return false;
        while (first + count < COUNTS_PER_BLOCK && disk->counted + count < disk->clusters) ones[count++] = htobe16(1);
        if (!write_at(top->file, ones, count * sizeof *ones, be64toh(block) + first * sizeof *ones)) return false;
        disk->counted += count;
    }
    return ftruncate(top->file, disk->clusters * CLUSTER) == 0;
}

static bool write_tables(struct layers *disk) {
    const struct layer *top = top_of(disk);
    for (uint64_t i = 0; i < disk->table_count; i++) {
        struct table *table = &top->tables[i];
        uint64_t entry = htobe64(table->place | ONE_USER);
        if (table->dirty_to && !(write_at(top->file, table->entries + table->dirty_from,
                                          (table->dirty_to - table->dirty_from) * sizeof entry,
                                          table->place + table->dirty_from * sizeof entry) &&
                                 write_at(top->file, &entry, sizeof entry, top->l1_place + i * sizeof entry)))
            return false;
        table->dirty_to = 0;
    }
    disk->dirty = false;
    return true;
}

/* A cluster reaches the host's disk before the entry that leads to it, or a power cut would lose what it covers. */
bool layers_flush(struct layers *disk) {
    int top = top_of(disk)->file;
    return (!disk->dirty || (count_new_clusters(disk) && fdatasync(top) == 0 && write_tables(disk))) &&
           fdatasync(top) == 0;
}

bool layers_are_dirty(const struct layers *disk) { return disk->dirty; }
