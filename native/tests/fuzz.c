#include "fuzz.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sanitizer/common_interface_defs.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct sample sample;

/* A small heap keeps forks quick. */
const char *__asan_default_options(void) { return "quarantine_size_mb=4:detect_leaks=0:max_allocation_size_mb=256"; }

bool one_in(int count) { return rand() % count == 0; }

void really_exit(int status) { _Exit(status); }

void check_failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    __sanitizer_print_stack_trace();
    really_exit(1);
}

static size_t fitting(size_t count) {
    size_t room = sizeof sample.bytes - sample.length;
    return count < room ? count : room;
}

void add(const void *bytes, size_t count) {
    count = fitting(count);
    memcpy(sample.bytes + sample.length, bytes, count);
    sample.length += count;
}

void add_number(uint64_t value, size_t size) { add(&value, size); }

void add_text(const char *text) { add(text, strlen(text) + 1); }

/* Moves the rest up, and returns how large the gap is. It still holds what was there. */
static size_t open_gap(size_t at, size_t count) {
    count = fitting(count);
    memmove(sample.bytes + at + count, sample.bytes + at, sample.length - at);
    sample.length += count;
    return count;
}

static void insert_run(size_t at, int byte, size_t count) { memset(sample.bytes + at, byte, open_gap(at, count)); }

void add_run(int byte, size_t count) { insert_run(sample.length, byte, count); }

static void damage_at(size_t at) {
    size_t left = sample.length - at, span = 1 + rand() % (left < 32 ? left : 32);
    uint64_t edge = ANY_NUMBER(0, 1, 63, 64, 255, 65535, INT32_MAX, 1u << 31, UINT32_MAX, INT64_MAX, UINT64_MAX);
    size_t width = 1 << rand() % 4;
    switch (rand() % 10) {
    case 0:
        sample.bytes[at] ^= 1 << rand() % 8;
        break;
    case 1:
        sample.bytes[at] += one_in(2) ? 1 : -1;
        break;
    case 2:
        memcpy(sample.bytes + at, &edge, width < left ? width : left);
        break;
    case 3:
        memset(sample.bytes + at, ANY_NUMBER(0, '0', '7', '/', ' ', 255), span);
        break;
    case 4:
        sample.length = at;
        break;
    case 5:
        sample.length -= span;
        memmove(sample.bytes + at, sample.bytes + at + span, left - span);
        break;
    case 6:
        open_gap(at, span);
        break;
    case 7:
        insert_run(at, 'a', ANY_NUMBER(1, 30, 250, 1020, 4090) + rand() % 8);
        break;
    case 8:
        for (size_t i = 0; i < span; i++) sample.bytes[at + i] = rand();
        break;
    default:
        sample.length--;
    }
}

void damage(void) {
    if (one_in(3)) return;
    /* Lengths and counts tend to come first. */
    do {
        if (sample.length) damage_at(rand() % (sample.length > 64 && one_in(3) ? 64 : sample.length));
    } while (one_in(2));
}

uint8_t *exact_copy(void) { return memcpy(malloc(sample.length), sample.bytes, sample.length); }

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RUN BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define SKIP BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 0)
#define IF(test, value, otherwise_skip) BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, otherwise_skip)
#define ALLOW(call) IF(BPF_JEQ, SYS_##call, 1), RUN
#define ALLOW_TO_READ(call, flags) \
    IF(BPF_JEQ, SYS_##call, 4), LOAD(args[flags]), IF(BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, 1), SKIP, RUN

void fuzz_begin(void) {
    /* clang-format off */
    struct sock_filter rules[] = {
        LOAD(nr),
        ALLOW(mmap), ALLOW(munmap), ALLOW(mprotect), ALLOW(madvise), ALLOW(brk), ALLOW(clone), ALLOW(wait4),
        ALLOW(getpid), ALLOW(gettid), ALLOW(futex), ALLOW(sigaltstack), ALLOW(rt_sigreturn), ALLOW(exit_group),
        /* A sanitizer's report names its source lines. */
        ALLOW(read), ALLOW(fstat), ALLOW(newfstatat), ALLOW(readlinkat),
        ALLOW_TO_READ(openat, 2),
#ifdef SYS_open
        ALLOW_TO_READ(open, 1), ALLOW(readlink),
#endif
        IF(BPF_JEQ, SYS_write, 5), LOAD(args[0]), IF(BPF_JEQ, STDOUT_FILENO, 1), RUN, IF(BPF_JEQ, STDERR_FILENO, 1), RUN,
        SKIP,
    };
    /* clang-format on */
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    srand(atoi(getenv("FUZZ_SEED") ?: "1"));
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0) == 0);
    /* Nothing may run unless the filter holds: this call would fail. */
    CHECK(fsync(-1) == 0);
}

void fuzz_end(unsigned long inputs) {
    printf("%lu inputs\n", inputs);
    fflush(stdout);
    really_exit(0);
}
