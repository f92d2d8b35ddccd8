#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launch.h"
#include "phases.h"
#include "standby.h"
#include "util.h"
#include "workload.h"

static int container = -1; /* a pidfd of the container's first process */
static int own_pid_namespace = -1;
static pid_t standby;
static int standby_socket = -1;

static bool connect_loopback(uint16_t port, struct spawned *spawned) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int peer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    spawned->streams[0] = peer;
    if (peer < 0 || (connect(peer, (struct sockaddr *)&address, sizeof address) < 0 && errno != EINPROGRESS)) {
        return fail("connect to port %u", port);
    }
    spawned->streams[1] = fcntl(peer, F_DUPFD_CLOEXEC, 0);
    return spawned->streams[1] >= 0 || fail("connect to port %u", port);
}

static bool open_terminal(const struct winsize *size, struct spawned *spawned, int theirs[3]) {
    int master = spawned->streams[1] = open("/dev/pts/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (master < 0 || unlockpt(master) < 0) return fail("open a terminal");
    spawned->streams[0] = fcntl(master, F_DUPFD_CLOEXEC, 0);
    spawned->terminal_peer = ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (spawned->streams[0] < 0 || spawned->terminal_peer < 0) return fail("open a terminal");
    ioctl(master, TIOCSWINSZ, size);
    for (int stream = 0; stream < 3; stream++) {
        if ((theirs[stream] = fcntl(spawned->terminal_peer, F_DUPFD_CLOEXEC, 0)) < 0) return fail("open a terminal");
    }
    return true;
}

static bool open_pipes(struct spawned *spawned, int theirs[3]) {
    for (int stream = 0; stream < 3; stream++) {
        bool input = stream == STDIN_FILENO;
        if (spawned->flags & FLAG_DETACHED || (input && !(spawned->flags & FLAG_INPUT))) {
            if ((theirs[stream] = open("/dev/null", O_RDWR | O_CLOEXEC)) < 0) return fail("open /dev/null");
            continue;
        }
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) < 0) return fail("make a pipe");
        spawned->streams[stream] = ends[input];
        theirs[stream] = ends[!input];
    }
    return true;
}

/* For good, so that the command's exit is not kept waiting for their teardown. */
static void hold_namespaces(pid_t pid) {
    static const char *kinds[] = {"mnt", "ipc"};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/ns/%s", pid, kinds[i]);
        open(path, O_RDONLY | O_CLOEXEC);
    }
}

/* Born inside the workload's cgroup: moving a process there afterwards waits for an RCU grace period. */
static pid_t fork_into_workload(enum channel_kind kind) {
    struct clone_args arguments = {.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = workload_cgroup()};
    if (kind == KIND_MAIN) {
        own_pid_namespace = open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC);
        arguments.flags |= CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_PIDFD;
        arguments.pidfd = (uintptr_t)&container;
    }
    if (kind == KIND_EXEC && setns(container, CLONE_NEWPID) < 0) {
        errno = 0;
        fail("the container is not running");
        return -1;
    }
    pid_t pid = syscall(SYS_clone3, &arguments, sizeof arguments);
    if (pid < 0) fail("start a process");
    if (pid > 0 && kind == KIND_MAIN) hold_namespaces(pid);
    if (pid != 0 && kind == KIND_EXEC && setns(own_pid_namespace, CLONE_NEWPID) < 0) die("leave the container");
    return pid;
}

static struct launch read_launch(struct reader *payload, struct winsize *size) {
    struct launch launch = {.streams = {-1, -1, -1}, .container = container};
    launch.kind = read_u8(payload);
    launch.flags = read_u8(payload);
    size->ws_row = read_u32(payload);
    size->ws_col = read_u32(payload);
    launch.directory = read_text(payload);
    launch.user = read_text(payload);
    launch.arguments = read_texts(payload, 0);
    launch.environment = read_texts(payload, 1);
    phases.last = 0;
    if (launch.flags & FLAG_TRACE) phases_begin();
    return launch;
}

static _Noreturn void stand_by(int socket) {
    struct reader payload;
    int descriptors[STANDBY_DESCRIPTORS];
    standby_wait(socket, &payload, descriptors);
    struct launch launch = read_launch(&payload, &(struct winsize){0});
    memcpy(launch.streams, descriptors, sizeof launch.streams);
    launch.entered = true;
    launch_or_report(&launch, descriptors[3]);
}

void spawn_prepare(void) {
    int ends[2];
    if (standby > 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return;
    pid_t pid = fork_into_workload(KIND_MAIN);
    if (pid == 0) stand_by(ends[1]);
    close(ends[1]);
    standby_socket = ends[0];
    if (pid > 0 && standby_await(standby_socket)) standby = pid;
}

/* Returns the process that will run the main command, or 0 if there is none that can. */
static pid_t use_standby(const struct launch *launch, struct reader payload, int report) {
    pid_t pid = standby;
    int descriptors[] = {launch->streams[0], launch->streams[1], launch->streams[2], report};
    if (pid > 0 && (launch->flags & FLAG_PRIVILEGED || !standby_release(standby_socket, payload, descriptors))) {
        kill(pid, SIGKILL);
        pid = 0;
    }
    standby = 0;
    close_descriptor(&standby_socket);
    return pid;
}

static bool start_process(struct reader whole, struct spawned *spawned) {
    struct reader payload = whole;
    struct winsize size = {0};
    struct launch launch = read_launch(&payload, &size);

    int report[2] = {-1, -1};
    errno = 0;
    bool ready = ((!payload.bad && launch.arguments[0]) || fail("the command is malformed")) &&
                 (spawned->flags & FLAG_TERMINAL ? open_terminal(&size, spawned, launch.streams)
                                                 : open_pipes(spawned, launch.streams)) &&
                 (pipe2(report, O_CLOEXEC | O_DIRECT) == 0 || fail("make a pipe"));
    pid_t pid = !ready ? -1 : launch.kind == KIND_MAIN ? use_standby(&launch, whole, report[1]) : 0;
    if (pid == 0) pid = fork_into_workload(launch.kind);
    if (pid == 0) launch_or_report(&launch, report[1]);

    spawned->pid = pid > 0 ? pid : 0;
    spawned->report = report[0];
    close_descriptor(&report[1]);
    for (int stream = 0; stream < 3; stream++) close_descriptor(&launch.streams[stream]);
    free(launch.arguments);
    free(launch.environment);
    return pid > 0;
}

bool spawn(struct reader *payload, struct spawned *spawned) {
    *spawned = (struct spawned){.streams = {-1, -1, -1}, .terminal_peer = -1, .report = -1};
    struct reader whole = *payload;
    spawned->kind = read_u8(payload);
    spawned->flags = read_u8(payload);
    if (spawned->kind == KIND_TCP ? connect_loopback(read_u32(payload), spawned) : start_process(whole, spawned))
        return true;

    for (int stream = 0; stream < 3; stream++) close_descriptor(&spawned->streams[stream]);
    close_descriptor(&spawned->terminal_peer);
    close_descriptor(&spawned->report);
    return false;
}
