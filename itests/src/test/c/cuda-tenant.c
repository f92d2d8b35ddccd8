/* A GPU's tenant. "fill" writes a pattern over the video memory, "count" counts the bytes there that are not zero, and
 * "hold" writes one block, waits for SIGUSR1, and says whether it is still there. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 20, PATTERN = 0xA5 };

static unsigned char seen[BLOCK_BYTES];

/* Every argument of these is an integer or a pointer. */
static int call(const char *name, size_t first, size_t second, size_t third) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    int (*function)(size_t, size_t, size_t) = library ? dlsym(library, name) : NULL;
    return function ? function(first, second, third) : -1;
}

static void require(const char *name, size_t first, size_t second, size_t third) {
    int status = call(name, first, second, third);
    if (status == 0) return;
    fprintf(stderr, "%s: error %d\n", name, status);
    exit(1);
}

static size_t count_other_than(int value, size_t block) {
    size_t count = 0;
    require("cuMemcpyDtoH_v2", (size_t)seen, block, BLOCK_BYTES);
    for (size_t i = 0; i < BLOCK_BYTES; i++) count += seen[i] != value;
    return count;
}

int main(int count, char **arguments) {
    if (count != 2) return 2;
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake, NULL);

    size_t context, block, found = 0;
    require("cuInit", 0, 0, 0);
    require("cuCtxCreate_v2", (size_t)&context, 0, 0);
    require("cuMemAlloc_v2", (size_t)&block, BLOCK_BYTES, 0);
    if (strcmp(arguments[1], "count") == 0) {
        do found += count_other_than(0, block);
        while (call("cuMemAlloc_v2", (size_t)&block, BLOCK_BYTES, 0) == 0);
        return printf("%zu\n", found) < 0;
    }
    int holds = strcmp(arguments[1], "hold") == 0;
    do {
        require("cuMemsetD8_v2", block, PATTERN, BLOCK_BYTES);
        if (count_other_than(PATTERN, block)) return 1;
    } while (!holds && call("cuMemAlloc_v2", (size_t)&block, BLOCK_BYTES, 0) == 0);
    if (!holds) return puts("filled") < 0;
    puts("ready");
    fflush(stdout);
    sigwait(&wake, &(int){0});
    return puts(count_other_than(PATTERN, block) ? "lost" : "kept") < 0;
}
