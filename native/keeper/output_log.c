/* Appends to the workload's log while no daemon does. Segment.java describes the format, and reads it. */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "keeper.h"

#define CURRENT "output.log"
#define NEXT "output.log.next"

enum { STDERR_FLAG = 1, TIME_FLAG = 2 };

static const char SIGNATURE[8] = "RLOG\0\0\0\2";

struct file_header {
    char signature[sizeof SIGNATURE];
    uint64_t offsets[2];
};

struct __attribute__((packed)) entry_header {
    uint8_t flags;
    uint32_t length;
    uint64_t time; /* only with TIME_FLAG */
};

static int file = -1;
static uint64_t position, offsets[2];

/* Stops before an entry that a crash left half written. */
static bool find_end(const uint8_t *bytes, uint64_t size) {
    const struct file_header *header = (const void *)bytes;
    if (memcmp(header->signature, SIGNATURE, sizeof SIGNATURE) != 0) return false;
    for (int stream = 0; stream < 2; stream++) offsets[stream] = be64toh(header->offsets[stream]);
    for (position = sizeof *header; position + offsetof(struct entry_header, time) <= size;) {
        const struct entry_header *entry = (const void *)(bytes + position);
        uint64_t length = be32toh(entry->length);
        uint64_t next =
            position + (entry->flags & TIME_FLAG ? sizeof *entry : offsetof(struct entry_header, time)) + length;
        if (length == 0 || next > size) break;
        offsets[entry->flags & STDERR_FLAG] += length;
        position = next;
    }
    return true;
}

bool output_log_open(void) {
    file = open(CURRENT, O_RDWR | O_CLOEXEC);
    off_t size = lseek(file, 0, SEEK_END);
    if (size < (off_t)sizeof(struct file_header)) return false;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED) return false;
    bool is_log = find_end(bytes, size);
    munmap(bytes, size);
    return is_log && ftruncate(file, position) == 0;
}

void output_log_close(void) {
    if (file >= 0) close(file);
    file = -1;
}

uint64_t output_log_offset(int stream) { return offsets[stream]; }

static bool rotate(void) {
    struct file_header header = {.offsets = {htobe64(offsets[0]), htobe64(offsets[1])}};
    memcpy(header.signature, SIGNATURE, sizeof SIGNATURE);
    int next = open(NEXT, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (next < 0) return false;
    if (write(next, &header, sizeof header) != sizeof header || rename(CURRENT, CURRENT ".1") < 0 ||
        rename(NEXT, CURRENT) < 0) {
        close(next);
        return false;
    }
    close(file);
    file = next;
    position = sizeof header;
    return true;
}

bool output_log_append(int stream, const void *bytes, size_t count, uint64_t file_bytes) {
    if (position >= file_bytes && !rotate()) return false;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct entry_header entry = {TIME_FLAG | stream, htobe32(count), htobe64(now.tv_sec * 1000000000ULL + now.tv_nsec)};
    struct iovec parts[] = {{&entry, sizeof entry}, {(void *)bytes, count}};
    /* The agent repeats what a full disk has cut short, and the same place is then written again. */
    if (pwritev(file, parts, 2, position) != (ssize_t)(sizeof entry + count)) {
        if (ftruncate(file, position) < 0) output_log_close();
        return false;
    }
    position += sizeof entry + count;
    offsets[stream] += count;
    return true;
}
