#include "reaper.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "link.h"
#include "util.h"

/* Real-time signals are queued, so one from inside the container cannot hide the agent's. */
#define SWEEP_SIGNAL SIGRTMAX

/* The kernel translates the pid in these credentials from the reaper's namespace to the agent's. */
union credentials {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(struct ucred))];
};

static const struct launch *launched;
static pid_t command;

bool reaper_socket(int ends[2]) {
    return (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 &&
            setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0) ||
           fail("make a socket");
}

static void report_start(int socket) {
    union credentials control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof(struct ucred)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_CREDENTIALS}};
    memcpy(CMSG_DATA(&control.header), &(struct ucred){.pid = command}, sizeof(struct ucred));
    struct iovec data = {&(struct reaper_report){.inner_pid = command}, sizeof(struct reaper_report)};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    sendmsg(socket, &message, MSG_NOSIGNAL);
}

bool reaper_read(int socket, struct reaper_report *report) {
    union credentials control;
    struct ucred sender;
    struct iovec data = {report, sizeof *report};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, 0) != sizeof *report) return false;
    memcpy(&sender, CMSG_DATA(&control.header), sizeof sender);
    report->command = report->ended ? 0 : sender.pid;
    return true;
}

void reaper_sweep(pid_t reaper) { kill(reaper, SWEEP_SIGNAL); }

/* A user's command may have started a daemon, or a shell's background job, which is meant to outlive it. */
static bool dies_with_command(pid_t pid) {
    if (launched->contained || pid == command) return true;
    return (launched->flags & FLAG_TERMINAL ? getpgid(pid) : getsid(pid)) == command;
}

/* Only children are killed. Theirs then become children too, and are met in the next round. */
static void kill_if_left_over(const char *path) {
    pid_t pid = atoi(strrchr(path, '/') + 1);
    siginfo_t unused;
    if (pid > 0 && waitid(P_PID, pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0 && dies_with_command(pid))
        kill(pid, SIGKILL);
}

/* vfork spares a second copy of the address space. A built-in never reaches the exec that it waits for. */
static __attribute__((noinline)) pid_t start_command(struct launch *launch, int report) {
    pid_t pid = launch->flags & FLAG_BUILT_IN ? fork() : vfork();
    if (pid == 0) launch_or_report(launch, report);
    return pid;
}

/* Returns whether any child is left. */
static bool reap(int socket) {
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        struct reaper_report end = {.ended = true, .wait_status = status};
        if (pid == command) send(socket, &end, sizeof end, MSG_NOSIGNAL);
    }
    return pid == 0;
}

void reaper_run(struct launch *launch, int report, int socket) {
    launched = launch;
    /* First, since the command may list the processes at once. */
    rename_process(REAPER_NAME);

    /* The command's status must be out before a workload that it has told to exit takes this process along. */
    set_scheduler(SCHED_FIFO, 1);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!launch_enter(launch)) launch_refuse(report, STATUS_REFUSED);
    if ((command = start_command(launch, report)) < 0) {
        fail("start a process");
        launch_refuse(report, STATUS_REFUSED);
    }
    report_start(socket);
    keep_descriptors(socket, -1);

    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SWEEP_SIGNAL);
    for (bool sweeping = false;;) {
        siginfo_t signal;
        /* A sender outside the container's PID namespace has no pid here. */
        sweeping |= sigwaitinfo(&awaited, &signal) == SWEEP_SIGNAL && signal.si_pid == 0;
        if (!reap(socket)) break;
        /* It may now last longer than the command, whose arguments and variables it has a copy of. */
        link_wipe();
        if (sweeping) for_each_entry("/proc", "", kill_if_left_over);
    }
    /* The agent passes the status on first. */
    set_scheduler(SCHED_OTHER, 0);
    _exit(0);
}
