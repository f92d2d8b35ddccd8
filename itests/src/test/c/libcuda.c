/* Stands in for libcuda: one GPU, whose memory is the file $VIDEO_MEMORY. $FAULT names what goes wrong. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OUT_OF_MEMORY = 2, UNKNOWN = 999, LARGEST_BLOCK = 24 << 20 };

static char *memory;
static size_t size, used;

static int fault(const char *name) { return getenv("FAULT") && strcmp(getenv("FAULT"), name) == 0 ? UNKNOWN : 0; }

int cuInit(void) {
    int file = open(getenv("VIDEO_MEMORY"), O_RDWR);
    size = lseek(file, 0, SEEK_END);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return fault("init");
}

int cuDeviceGetCount(int *count) { return (*count = 1, 0); }
int cuDeviceGet(int *device) { return *device = 0; }
int cuCtxCreate_v2(void) { return 0; }
int cuCtxDestroy_v2(void) { return 0; }

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    *free_bytes = size;
    *total = fault("held") ? 16UL << 30 : size;
    return 0;
}

int cuMemAlloc_v2(size_t *start, size_t bytes) {
    if (bytes > LARGEST_BLOCK || bytes > size - used) return OUT_OF_MEMORY;
    *start = used;
    used += bytes;
    return 0;
}

int cuMemsetD8_v2(size_t start, unsigned char value, size_t bytes) {
    memset(memory + start, value, bytes);
    if (fault("stuck") && start + bytes == size) memory[size - 4096] = 1;
    return fault("write");
}

int cuMemcpyDtoH_v2(void *to, size_t start, size_t bytes) {
    if (!fault("deaf")) memcpy(to, memory + start, bytes);
    return 0;
}
