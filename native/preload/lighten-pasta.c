/*
 * Preloaded into pasta, which writes zeros over some 20 MiB of static buffers as it starts. Just before it locks itself
 * down with seccomp, the pages that hold only zeros are given back. They read as zeros again, so it cannot tell.
 * Its tap is also left to go with the namespace, so that its exit does not wait some 30 ms for the kernel.
 */
#include <link.h>
#include <linux/if_tun.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, BATCH = 1024 };

static void trim(char *start, size_t pages) {
    static const char zeros[PAGE];
    unsigned char resident[BATCH];
    if (mincore(start, pages * PAGE, resident) < 0) return;
    for (size_t page = 0, first = 0; page <= pages; page++) {
        if (page < pages && resident[page] & 1 && memcmp(start + page * PAGE, zeros, PAGE) == 0) continue;
        if (page > first) madvise(start + first * PAGE, (page - first) * PAGE, MADV_DONTNEED);
        first = page + 1;
    }
}

static int trim_program(struct dl_phdr_info *program, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD) continue;
        /* Only what lies past the file's part of a segment is anonymous. */
        uintptr_t base = program->dlpi_addr + segment->p_vaddr;
        uintptr_t end = (base + segment->p_memsz) / PAGE;
        for (uintptr_t page = (base + segment->p_filesz + PAGE - 1) / PAGE; page < end; page += BATCH) {
            trim((char *)(page * PAGE), end - page < BATCH ? end - page : BATCH);
        }
    }
    return 1; /* the program comes first; its libraries are left alone */
}

int prctl(int option, ...) {
    unsigned long arguments[4];
    va_list list;
    va_start(list, option);
    for (int i = 0; i < 4; i++) arguments[i] = va_arg(list, unsigned long);
    va_end(list);
    if (option == PR_SET_SECCOMP) dl_iterate_phdr(trim_program, NULL);
    return syscall(SYS_prctl, option, arguments[0], arguments[1], arguments[2], arguments[3]);
}

int ioctl(int descriptor, unsigned long request, ...) {
    va_list list;
    va_start(list, request);
    void *argument = va_arg(list, void *);
    va_end(list);
    int result = syscall(SYS_ioctl, descriptor, request, argument);
    if (request == TUNSETIFF && result == 0) syscall(SYS_ioctl, descriptor, TUNSETPERSIST, 1);
    return result;
}
