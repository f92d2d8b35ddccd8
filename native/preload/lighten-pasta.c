/*
 * Preloaded into pasta, which writes zeros over some 20 MiB of static buffers as it starts. Whole pages of those are
 * given back instead of written, and so are all that hold only zeros just before it locks itself down with seccomp.
 * They read as zeros again, so it cannot tell.
 */
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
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

static uintptr_t anonymous_start, anonymous_end;
static bool locked;

static int find_buffers(struct dl_phdr_info *program, size_t size, void *unused) {
    (void)size, (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD) continue;
        /* Only what lies past the file's part of a segment is anonymous. */
        uintptr_t base = program->dlpi_addr + segment->p_vaddr;
        anonymous_start = (base + segment->p_filesz + PAGE - 1) / PAGE;
        anonymous_end = (base + segment->p_memsz) / PAGE;
    }
    return 1; /* the program comes first; its libraries are left alone */
}

/* Its writable segment is the last. */
__attribute__((constructor)) static void start(void) { dl_iterate_phdr(find_buffers, NULL); }

static void fill(void *start, int value, size_t count) {
#ifdef __x86_64__
    __asm__ volatile("rep stosb" : "+D"(start), "+c"(count) : "a"(value) : "memory");
#else
    /* The compiler would turn a plain loop into a call of memset. */
    for (volatile char *at = start; count > 0; count--) *at++ = value;
#endif
}

void *memset(void *start, int value, size_t count) {
    uintptr_t from = (uintptr_t)start, first = (from + PAGE - 1) / PAGE, last = (from + count) / PAGE;
    if (!locked && value == 0 && first < last && first >= anonymous_start && last <= anonymous_end &&
        madvise((void *)(first * PAGE), (last - first) * PAGE, MADV_DONTNEED) == 0) {
        fill(start, 0, first * PAGE - from);
        fill((void *)(last * PAGE), 0, from + count - last * PAGE);
    } else {
        fill(start, value, count);
    }
    return start;
}

int prctl(int option, ...) {
    unsigned long arguments[4];
    va_list list;
    va_start(list, option);
    for (int i = 0; i < 4; i++) arguments[i] = va_arg(list, unsigned long);
    va_end(list);
    for (uintptr_t page = anonymous_start; option == PR_SET_SECCOMP && page < anonymous_end; page += BATCH) {
        trim((char *)(page * PAGE), anonymous_end - page < BATCH ? anonymous_end - page : BATCH);
    }
    locked |= option == PR_SET_SECCOMP;
    return syscall(SYS_prctl, option, arguments[0], arguments[1], arguments[2], arguments[3]);
}
