/*
 * Shows one service another wall clock than the machine's. Linux has no namespace for that clock, so the calls that
 * read it or wait for it are adjusted. Such a machine boots without a vDSO, which would answer them unseen.
 */
#include <linux/futex.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <time.h>

#include "exact.h"

/* Below the stack pointer, a function may use this much without saying so. */
enum { RED_ZONE_BYTES = 128, SECOND = 1000000000 };

static bool copy(pid_t thread, uint64_t address, void *own, size_t size, bool into_thread) {
    struct iovec here = {own, size}, there = {(void *)address, size};
    return (into_thread ? process_vm_writev : process_vm_readv)(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* A timespec or a timeval: seconds, and a fraction in units of so many nanoseconds. */
static bool shift(pid_t thread, uint64_t from, uint64_t to, int64_t offset, int unit) {
    int64_t time[2];
    if (!copy(thread, from, time, sizeof time, false)) return false;
    __int128 nanos = (__int128)time[0] * SECOND + (__int128)time[1] * unit + offset;
    if (nanos < 0) nanos = 0;
    time[0] = nanos / SECOND > INT64_MAX ? INT64_MAX : nanos / SECOND;
    time[1] = nanos % SECOND / unit;
    return copy(thread, to, time, sizeof time, true);
}

static bool is_wall_clock(uint64_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

/* The argument that points to a deadline by the wall clock, or zero if none does. */
static int deadline_of(const struct call *call) {
    const uint64_t *arguments = call->arguments;
    if (call->number == SYS_clock_nanosleep) return is_wall_clock(arguments[0]) && arguments[1] & TIMER_ABSTIME ? 2 : 0;
    bool is_absolute = call->number == SYS_futex && arguments[1] & FUTEX_CLOCK_REALTIME;
    return is_absolute && (arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT && arguments[3] ? 3 : 0;
}

static void adjust_result(pid_t thread, const struct call *call, struct user_regs_struct *registers, int64_t offset) {
    const uint64_t *arguments = call->arguments;
    if ((long)registers->rax < 0) return;
    if (call->number == SYS_clock_gettime && is_wall_clock(arguments[0]))
        shift(thread, arguments[1], arguments[1], offset, 1);
    if (call->number == SYS_gettimeofday) shift(thread, arguments[0], arguments[0], offset, 1000);
    if (call->number == SYS_time) {
        struct timespec time;
        clock_gettime(CLOCK_REALTIME, &time);
        registers->rax = (time.tv_sec * SECOND + time.tv_nsec + offset) / SECOND;
        copy(thread, arguments[0], &registers->rax, sizeof registers->rax, true);
    }
}

void wall_clock_adjust(pid_t thread, struct call *call, int64_t offset) {
    struct user_regs_struct registers;
    uint8_t stage;
    if (ptrace(PTRACE_GETREGS, thread, 0, &registers) < 0 || ptrace(PTRACE_GET_SYSCALL_INFO, thread, 1L, &stage) < 0)
        return;
    const struct user_regs_struct before = registers;
    unsigned long *arguments[] = {&registers.rdi, &registers.rsi, &registers.rdx, &registers.r10};
    if (stage == PTRACE_SYSCALL_INFO_ENTRY) {
        *call = (struct call){true, registers.orig_rax, {*arguments[0], *arguments[1], *arguments[2], *arguments[3]}};
        int deadline = deadline_of(call);
        uint64_t spare = registers.rsp - RED_ZONE_BYTES - sizeof(struct timespec);
        /* The program's own copy stays as it is. Without an offset the thread is let go before the call ends. */
        if (deadline && offset && shift(thread, *arguments[deadline], spare, -offset, 1)) *arguments[deadline] = spare;
    } else if (call->is_known) {
        int deadline = deadline_of(call);
        if (deadline) *arguments[deadline] = call->arguments[deadline];
        adjust_result(thread, call, &registers, offset);
        call->is_known = false;
    }
    if (memcmp(&before, &registers, sizeof before) != 0) ptrace(PTRACE_SETREGS, thread, 0, &registers);
}
