/*
 * Preloaded into QEMU. QEMU believes that guest memory is a shared mapping of the empty file "vmm/ram", so it leaves
 * that memory out of its migration stream. What it gets is a private mapping: of the snapshot named by RAMET_MEMORY,
 * opened read-only, or of nothing on a cold boot. So QEMU never holds a descriptor that could write a snapshot.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_HUGE_BUFFER = 32 << 20 };

static void *map(void *address, size_t length, int protection, int flags, int file, off_t offset) {
    return (void *)syscall(SYS_mmap, address, length, protection, flags, file, offset);
}

static bool is_placeholder(int file) {
    struct stat mapped, placeholder;
    return fstat(file, &mapped) == 0 && stat("vmm/ram", &placeholder) == 0 && mapped.st_dev == placeholder.st_dev &&
           mapped.st_ino == placeholder.st_ino;
}

/* The daemon reads the memory through /proc when it takes a snapshot, and is no ancestor of this process. */
static bool announce(void *memory) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    int file = open("vmm/ram.address", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return file >= 0 && dprintf(file, "%lu\n", (unsigned long)memory) > 0 && close(file) == 0;
}

void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset) {
    if (file < 0 || !(flags & MAP_SHARED) || !is_placeholder(file))
        return map(address, length, protection, flags, file, offset);

    const char *snapshot = getenv("RAMET_MEMORY");
    int source = snapshot ? open(snapshot, O_RDONLY | O_CLOEXEC) : -1;
    if (snapshot && source < 0) return MAP_FAILED;
    int private = MAP_PRIVATE | MAP_NORESERVE | (flags & MAP_FIXED) | (snapshot ? 0 : MAP_ANONYMOUS);
    void *memory = map(address, length, protection, private, source, 0);
    if (source >= 0) close(source);
    return memory == MAP_FAILED || announce(memory) ? memory : MAP_FAILED;
}

/* QEMU asks for huge pages for every buffer, which rounds an idle clone up by megabytes. Only large ones gain. */
int madvise(void *address, size_t length, int advice) {
    return advice == MADV_HUGEPAGE && length < SMALLEST_HUGE_BUFFER ? 0 : syscall(SYS_madvise, address, length, advice);
}

void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));
