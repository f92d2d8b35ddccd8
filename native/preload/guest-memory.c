/*
 * Preloaded into QEMU. QEMU believes that guest memory is a shared mapping of the empty file "vmm/ram", so it leaves
 * that memory out of its migration stream. What it gets is a private mapping, and so it never holds a descriptor that
 * could write a snapshot. These variables say of what; with none, it is of nothing, as for a cold boot:
 *
 *   RAMET_MEMORY       a file, opened read-only
 *   RAMET_MEMORY_FD    an inherited descriptor, of which every first touch is a fault for the page server
 *   RAMET_PAGE_SERVER  the socket to which the userfaultfd goes
 *   RAMET_HUGE_PAGES   set for 2 MiB pages, which the kernel reserves at once
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "../shared/faults.h"

/* musl's headers make these other names of the plain calls. glibc has them as symbols of their own, which QEMU uses. */
#undef mmap64
#undef pwrite64
#undef pwritev64
#undef fallocate64

enum { SMALLEST_HUGE_BUFFER = 32 << 20, PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

/* As tb-size on QEMU's command line. */
enum { TRANSLATION_BUFFER = 256 << 20 };

static void *guest_memory;

/* Only the QEMU of an exact machine has it, from lockstep.so. */
bool lockstep_attach(char *memory, size_t length) __attribute__((weak));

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

/* The userfaultfd stays open here: were its last descriptor closed, missing pages would read as zeros. */
static bool hand_over(const char *server, void *memory, size_t length, bool minor_too, bool huge) {
    struct sockaddr_un address = socket_named(server);
    int faults = watch_faults(memory, length, minor_too, 0),
        connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return faults >= 0 && connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
           send_handshake(connection, faults, memory, length, huge ? HUGE_PAGE_BYTES : PAGE_BYTES) &&
           close(connection) == 0;
}

void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset) {
    if (file < 0 || !(flags & MAP_SHARED) || !is_placeholder(file))
        return map(address, length, protection, flags, file, offset);

    const char *path = getenv("RAMET_MEMORY"), *inherited = getenv("RAMET_MEMORY_FD"),
               *server = getenv("RAMET_PAGE_SERVER");
    bool huge = getenv("RAMET_HUGE_PAGES");
    int source = path ? open(path, O_RDONLY | O_CLOEXEC) : inherited ? atoi(inherited) : -1;
    if (path && source < 0) return MAP_FAILED;
    int private =
        MAP_PRIVATE | (huge ? MAP_HUGETLB : MAP_NORESERVE) | (flags & MAP_FIXED) | (source < 0 ? MAP_ANONYMOUS : 0);
    void *memory = map(address, length, protection, private, source, 0);
    if (source >= 0) close(source);
    guest_memory = memory;
    if (memory == MAP_FAILED || !announce(memory) || (lockstep_attach && !lockstep_attach(memory, length)))
        return MAP_FAILED;
    return !server || hand_over(server, memory, length, inherited, huge) ? memory : MAP_FAILED;
}

/* QEMU asks for huge pages for every buffer, which rounds an idle clone up by megabytes. Only large ones gain. */
int madvise(void *address, size_t length, int advice) {
    if (advice == MADV_HUGEPAGE && length < SMALLEST_HUGE_BUFFER) return 0;
    int result = syscall(SYS_madvise, address, length, advice);
    /* Each emulated processor begins its translations in the first eighth of their buffer, and an idle one writes
     * little. So only the first one's beginning stays huge. Guest memory of that size must remain one mapping. */
    if (advice == MADV_HUGEPAGE && length == TRANSLATION_BUFFER && address != guest_memory) {
        size_t first = 3 * HUGE_PAGE_BYTES;
        syscall(SYS_madvise, (char *)address + first, length / 8 - first, MADV_NOHUGEPAGE);
    }
    return result;
}

void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));

/* On a full disk QEMU would stop the guest for good. So a write waits for room instead, and only its own thread does.
 */
static long waiting_for_room(long call, long file, long second, long third, long fourth) {
    long result;
    while ((result = syscall(call, file, second, third, fourth, 0)) < 0 && (errno == ENOSPC || errno == EDQUOT))
        usleep(200000);
    return result;
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    return waiting_for_room(SYS_pwrite64, file, (long)bytes, count, offset);
}

ssize_t pwritev64(int file, const struct iovec *parts, int count, off64_t offset) {
    return waiting_for_room(SYS_pwritev, file, (long)parts, count, offset);
}

int fallocate64(int file, int mode, off64_t offset, off64_t length) {
    return waiting_for_room(SYS_fallocate, file, mode, offset, length);
}
