/* Traces a thread while it is to stand still, or its service's wall clock is off, and for no longer. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exact.h"

/* The kernel's own code for a call that it starts again, unless a signal handler runs. */
enum { ERESTARTNOHAND = 514, SYSCALL_STOP = SIGTRAP | 0x80 };

static struct tracee {
    struct tracee *next;
    pid_t thread;
    int service;
    int stop; /* its wait status, or zero while it runs */
    bool was_interrupted;
    uint64_t held_until;
    struct call call;
} *tracees;

static int64_t offsets[MAX_SERVICES];

static void release_due(void);

static struct timer stalls = {.rings = release_due};

static struct tracee *find(pid_t thread) {
    struct tracee *tracee = tracees;
    while (tracee && tracee->thread != thread) tracee = tracee->next;
    return tracee;
}

static struct tracee *add(pid_t thread, int service) {
    struct tracee *tracee = malloc(sizeof *tracee);
    if (!tracee) die("allocate");
    *tracee = (struct tracee){.next = tracees, .thread = thread, .service = service};
    return tracees = tracee;
}

static void forget(struct tracee *tracee) {
    struct tracee **link = &tracees;
    while (*link != tracee) link = &(*link)->next;
    *link = tracee->next;
    free(tracee);
}

static struct tracee *interrupt(pid_t thread, int service) {
    static const long OPTIONS = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    struct tracee *tracee = find(thread);
    if (!tracee && ptrace(PTRACE_SEIZE, thread, 0, OPTIONS) == 0) tracee = add(thread, service);
    if (tracee && !tracee->stop) tracee->was_interrupted = ptrace(PTRACE_INTERRUPT, thread, 0, 0) == 0;
    return tracee;
}

/* Lets it go on if nothing holds it. It may be forgotten then. */
static void settle(struct tracee *tracee) {
    if (!tracee->stop || tracee->held_until) return;
    int event = tracee->stop >> 16, cause = WSTOPSIG(tracee->stop);
    long signal = event || cause == SYSCALL_STOP ? 0 : cause;
    tracee->stop = 0;
    if (!offsets[tracee->service]) {
        ptrace(PTRACE_DETACH, tracee->thread, 0, signal);
        forget(tracee);
    } else {
        bool is_group_stop = event == PTRACE_EVENT_STOP && cause != SIGTRAP;
        ptrace(is_group_stop ? PTRACE_LISTEN : PTRACE_SYSCALL, tracee->thread, 0, signal);
    }
}

static void release_due(void) {
    uint64_t time = monotonic_nanos(), soonest = 0;
    for (struct tracee *tracee = tracees, *next; tracee; tracee = next) {
        next = tracee->next;
        uint64_t until = tracee->held_until;
        if (until > time && until != (uint64_t)UNTIL_RELEASED && (!soonest || until < soonest)) soonest = until;
        if (until <= time) tracee->held_until = 0;
        settle(tracee);
    }
    timer_set(&stalls, soonest);
}

bool tracing_stall(int service, pid_t thread, uint64_t until) {
    struct tracee *tracee = interrupt(thread, service);
    if (tracee && tracee->held_until < until) tracee->held_until = until;
    release_due();
    return tracee != NULL;
}

void tracing_release(int service) {
    for (struct tracee *tracee = tracees; tracee; tracee = tracee->next) {
        if (tracee->service == service && tracee->held_until == (uint64_t)UNTIL_RELEASED) tracee->held_until = 0;
    }
    release_due();
}

bool tracing_offset_clock(struct reader *fields) {
    int service = read_u8(fields) % MAX_SERVICES;
    offsets[service] = read_u64(fields);
    FILE *threads = fdopen(services_open_cgroup(service, "cgroup.threads"), "r");
    if (!threads) return fail("list a service's threads");
    for (char line[16]; fgets(line, sizeof line, threads);) {
        if (offsets[service] || find(atoi(line))) interrupt(atoi(line), service);
    }
    fclose(threads);
    return true;
}

/* A few calls, such as epoll_wait, fail when they are interrupted even by a tracer. The program must not see that. */
static void hide_interruption(pid_t thread) {
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, thread, 0, &registers) < 0 || (long)registers.orig_rax < 0 ||
        (long)registers.rax != -EINTR)
        return;
    registers.rax = -ERESTARTNOHAND;
    ptrace(PTRACE_SETREGS, thread, 0, &registers);
}

static int service_of(pid_t thread) {
    char cgroup[64];
    read_process_file(thread, "cgroup", cgroup, sizeof cgroup);
    return number_after(cgroup, "service-") % MAX_SERVICES;
}

void tracing_note(pid_t thread, int wait_status) {
    struct tracee *tracee = find(thread);
    if (!WIFSTOPPED(wait_status)) {
        if (tracee) forget(tracee);
        return;
    }
    /* A tracee's new threads and children are traced from their start. */
    if (!tracee) tracee = add(thread, service_of(thread));
    if (tracee->was_interrupted) hide_interruption(thread);
    tracee->was_interrupted = false;
    if (WSTOPSIG(wait_status) == SYSCALL_STOP) wall_clock_adjust(thread, &tracee->call, offsets[tracee->service]);
    tracee->stop = wait_status;
    settle(tracee);
}
