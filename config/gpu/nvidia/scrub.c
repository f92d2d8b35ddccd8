/* Overwrites all the video memory that CUDA hands out, on every GPU, and reads it back. It needs no CUDA toolkit. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, SMALLEST = 2 << 20, READ_BYTES = 16 << 20, MAX_BLOCKS = 1 << 16 };
/* The driver and the context keep some memory to themselves; more than this means that something else holds it. */
enum { RESERVED_BYTES = 1 << 30, RESERVED_PERCENT = 3 };

typedef unsigned long long address;

static struct {
    int (*init)(unsigned), (*count)(int *), (*device)(int *, int);
    int (*open)(void **, unsigned, int), (*close)(void *), (*sizes)(size_t *, size_t *);
    int (*allocate)(address *, size_t), (*fill)(address, unsigned char, size_t), (*read)(void *, address, size_t);
} cuda;

static struct block {
    address start;
    size_t bytes;
} blocks[MAX_BLOCKS];
static unsigned char seen[READ_BYTES];
static int gpu;

static void require(int status, const char *step) {
    if (status == 0) return;
    fprintf(stderr, "GPU %d: cannot %s: CUDA error %d\n", gpu, step, status);
    exit(1);
}

static void *find(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *function = library ? dlsym(library, name) : NULL;
    if (function) return function;
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
}

/* Ever smaller blocks, until not even the smallest is left. */
static size_t allocate_all(size_t free_bytes) {
    size_t count = 0;
    for (size_t bytes = free_bytes; bytes >= SMALLEST && count < MAX_BLOCKS;) {
        int status = cuda.allocate(&blocks[count].start, bytes);
        if (status == OUT_OF_MEMORY) {
            bytes = bytes / 2 / SMALLEST * SMALLEST;
            continue;
        }
        require(status, "allocate");
        blocks[count++].bytes = bytes;
    }
    return count;
}

static void check_zero(const struct block *block) {
    for (size_t done = 0; done < block->bytes; done += READ_BYTES) {
        size_t bytes = block->bytes - done < READ_BYTES ? block->bytes - done : READ_BYTES;
        seen[0] = seen[bytes - 1] = 1; /* a read that does nothing must not pass */
        require(cuda.read(seen, block->start + done, bytes), "read its memory");
        if (seen[0] == 0 && memcmp(seen, seen + 1, bytes - 1) == 0) continue;
        fprintf(stderr, "GPU %d: its memory does not read as zeros after they were written\n", gpu);
        exit(1);
    }
}

static void scrub(void) {
    int device;
    void *context;
    size_t free_bytes, total, covered = 0;
    require(cuda.device(&device, gpu), "find it");
    require(cuda.open(&context, 0, device), "open it");
    require(cuda.sizes(&free_bytes, &total), "ask for its size");
    size_t count = allocate_all(free_bytes);
    for (size_t i = 0; i < count; i++) require(cuda.fill(blocks[i].start, 0, blocks[i].bytes), "write its memory");
    for (size_t i = 0; i < count; i++) {
        check_zero(&blocks[i]);
        covered += blocks[i].bytes;
    }
    require(cuda.close(context), "close it");
    fprintf(stderr, "GPU %d: %zu of %zu MiB overwritten and checked\n", gpu, covered >> 20, total >> 20);
    if (covered == 0 || covered + RESERVED_BYTES + total / 100 * RESERVED_PERCENT < total) exit(1);
}

/* The argument is how many GPUs there must be. */
int main(int count, char **arguments) {
    cuda.init = find("cuInit");
    cuda.count = find("cuDeviceGetCount");
    cuda.device = find("cuDeviceGet");
    cuda.open = find("cuCtxCreate_v2");
    cuda.close = find("cuCtxDestroy_v2");
    cuda.sizes = find("cuMemGetInfo_v2");
    cuda.allocate = find("cuMemAlloc_v2");
    cuda.fill = find("cuMemsetD8_v2");
    cuda.read = find("cuMemcpyDtoH_v2");

    int found, expected = count == 2 ? atoi(arguments[1]) : 1;
    require(cuda.init(0), "start CUDA");
    require(cuda.count(&found), "count the GPUs");
    if (found != expected) {
        fprintf(stderr, "CUDA finds %d GPUs, not %d\n", found, expected);
        return 1;
    }
    for (gpu = 0; gpu < found; gpu++) scrub();
    return 0;
}
