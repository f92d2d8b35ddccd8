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

#include "container.h"
#include "later.h"
#include "launch.h"
#include "phases.h"
#include "reaper.h"
#include "standby.h"
#include "system.h"
#include "util.h"
#include "workload.h"

static int container = -1; /* a pidfd of the container's first process */
static pid_t first_process, podman;
static int own_pid_namespace = -1;
static pid_t standby;
static bool standby_is_privileged, is_privileged;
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

/* The listener stays, so that the guest can connect while the host is away. */
static bool listen_on_loopback(uint16_t port, struct spawned *spawned) {
    static struct {
        uint16_t port;
        int socket;
    } listeners[64];
    size_t i = 0;
    while (i < COUNT(listeners) - 1 && listeners[i].port && listeners[i].port != port) i++;
    if (listeners[i].port != port) {
        struct sockaddr_in address = {
            .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(RELAY_ADDRESS)};
        int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, 16) < 0) {
            fail("listen on port %u", port);
            close_descriptor(&listener);
            return false;
        }
        listeners[i].port = port;
        listeners[i].socket = listener;
    }
    spawned->listening_port = port;
    return (spawned->report = fcntl(listeners[i].socket, F_DUPFD_CLOEXEC, 0)) >= 0 || fail("listen on port %u", port);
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
    if (kind == KIND_UNFROZEN) {
        pid_t pid = fork();
        if (pid < 0) fail("start a process");
        return pid;
    }
    /* systemd decides which of its cgroups can hold processes, and that of a living one can. */
    pid_t resident = kind == KIND_EXEC ? first_process : system_pid();
    int borrowed = resident && (system_pid() || is_privileged) ? workload_cgroup_of(resident) : -1;
    struct clone_args arguments = {
        .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = borrowed < 0 ? workload_cgroup() : borrowed};
    if (own_pid_namespace < 0) own_pid_namespace = open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC);
    if (kind == KIND_MAIN) {
        arguments.flags |= CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_PIDFD;
        arguments.pidfd = (uintptr_t)&container;
    }
    bool joins = kind == KIND_EXEC || (kind == KIND_VM_EXEC && system_pid());
    if (joins && setns(kind == KIND_EXEC ? container : system_pidfd(), CLONE_NEWPID) < 0) {
        close_descriptor(&borrowed);
        errno = 0;
        fail("the container is not running");
        return -1;
    }
    pid_t pid = syscall(SYS_clone3, &arguments, sizeof arguments);
    if (pid < 0) fail("start a process");
    if (pid > 0 && kind == KIND_MAIN) hold_namespaces(first_process = pid);
    close_descriptor(&borrowed);
    if (pid != 0 && joins && setns(own_pid_namespace, CLONE_NEWPID) < 0) die("leave the container");
    return pid;
}

static void read_confinement(struct reader *payload, struct launch *launch) {
    launch->under_init = read_u8(payload);
    launch->no_new_privileges = read_u8(payload);
    launch->dropped_capabilities = read_u64(payload);
    launch->oom_score_adjust = read_text(payload);
    launch->groups = read_texts(payload, 0);
    for (; payload->left && launch->limit_count < COUNT(launch->limits); launch->limit_count++) {
        launch->limits[launch->limit_count].resource = read_u8(payload);
        launch->limits[launch->limit_count].value.rlim_cur = read_u64(payload);
        launch->limits[launch->limit_count].value.rlim_max = read_u64(payload);
    }
}

static struct launch read_launch(struct reader *payload, struct winsize *size) {
    struct launch launch = {.streams = {-1, -1, -1}, .container = container};
    launch.kind = read_u8(payload);
    launch.flags = read_u8(payload);
    *size = read_terminal_size(payload);
    launch.directory = read_text(payload);
    launch.user = read_text(payload);
    launch.arguments = read_texts(payload, 0);
    launch.environment = read_texts(payload, 1);
    launch.contained = payload->left && read_u8(payload);
    if (payload->left) read_confinement(payload, &launch);
    phases.last = 0;
    if (launch.flags & FLAG_TRACE) phases_begin();
    return launch;
}

void spawn_stand_by(int socket) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    struct reader payload;
    int descriptors[STANDBY_DESCRIPTORS];
    standby_wait(socket, &payload, descriptors);
    struct launch launch = read_launch(&payload, &(struct winsize){0});
    memcpy(launch.streams, descriptors, sizeof launch.streams);
    launch.entered = true;
    launch_or_report(&launch, descriptors[3]);
}

bool spawn_enter_container(int namespaces) { return setns(container, namespaces) == 0 || fail("enter the container"); }

pid_t spawn_first_process(void) { return first_process; }

pid_t spawn_addressee(pid_t child) { return child > 0 && child == podman ? first_process : child; }

static void dismiss_standby(void) {
    if (standby > 0) kill(spawn_addressee(standby), SIGKILL);
    standby = 0;
    close_descriptor(&standby_socket);
}

static bool adopt_container(struct reader *unused UNUSED) { return container_adopt(container); }

static _Noreturn void become_standby(int socket, bool privileged) {
    if (system_pid()) system_run_podman(socket, privileged);
    if (!container_create(CONTAINER_ROOT, privileged)) die(last_failure());
    spawn_stand_by(socket);
}

bool spawn_prepare(struct reader *payload) {
    bool privileged = read_u8(payload) & FLAG_PRIVILEGED;
    uint64_t added = read_u64(payload);
    if (standby > 0 && privileged == standby_is_privileged && added == added_capabilities) return true;
    added_capabilities = added;
    dismiss_standby();
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return fail("make the container");
    setsockopt(standby_socket = ends[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    pid_t pid = fork_into_workload(system_pid() ? KIND_VM_EXEC : KIND_MAIN);
    if (pid == 0) become_standby(ends[1], privileged);
    close(ends[1]);
    if (pid < 0) return false;
    first_process = standby_await(standby_socket);
    errno = 0;
    if (!first_process)
        return system_pid() ? system_podman_failed() : fail("the container could not be made; the console says why");
    standby = pid;
    standby_is_privileged = privileged;
    if (!system_pid()) return true;
    podman = pid;
    container = syscall(SYS_pidfd_open, first_process, 0);
    return later(adopt_container, NULL);
}

/* Returns the process that will run the main command, 0 if there is none that can, or -1 if it has died. */
static pid_t use_standby(const struct launch *launch, struct reader payload, int report) {
    pid_t pid = standby;
    int descriptors[] = {launch->streams[0], launch->streams[1], launch->streams[2], report};
    bool suits = pid > 0 && standby_is_privileged == !!(launch->flags & FLAG_PRIVILEGED);
    bool released = suits && standby_release(standby_socket, payload, descriptors);
    if (released) standby = 0;
    dismiss_standby();
    /* A container made afresh would lack the mounts that this one was given. */
    if (suits && !released) fail("start the container");
    return released ? pid : suits ? -1 : 0;
}

static bool start_process(struct reader whole, struct spawned *spawned, forker *fork_process) {
    struct reader payload = whole;
    struct winsize size = {0};
    struct launch launch = read_launch(&payload, &size);

    int report[2] = {-1, -1}, reaper[2] = {-1, -1};
    /* Outside the container an orphan goes to an init that expects it. */
    bool has_reaper = launch.kind == KIND_EXEC;
    if (launch.kind == KIND_MAIN) is_privileged = launch.flags & FLAG_PRIVILEGED;
    errno = 0;
    bool ready = ((!payload.bad && launch.arguments[0]) || fail("the command is malformed")) &&
                 (spawned->flags & FLAG_TERMINAL ? open_terminal(&size, spawned, launch.streams)
                                                 : open_pipes(spawned, launch.streams)) &&
                 (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, report) == 0 || fail("make a socket")) &&
                 (!has_reaper || reaper_socket(reaper));
    pid_t pid = !ready ? -1 : launch.kind == KIND_MAIN ? use_standby(&launch, whole, report[1]) : 0;
    if (pid == 0) pid = fork_process(&launch, report[1]);
    if (pid == 0 && has_reaper) reaper_run(&launch, report[1], reaper[1]);
    if (pid == 0) launch_or_report(&launch, report[1]);

    spawned->pid = pid > 0 ? pid : 0;
    spawned->report = report[0];
    spawned->reaper = reaper[0];
    close_descriptor(&report[1]);
    close_descriptor(&reaper[1]);
    for (int stream = 0; stream < 3; stream++) close_descriptor(&launch.streams[stream]);
    free(launch.arguments);
    free(launch.environment);
    free(launch.groups);
    return pid > 0;
}

static pid_t fork_for(struct launch *launch, int report UNUSED) { return fork_into_workload(launch->kind); }

bool spawn(struct reader *payload, struct spawned *spawned) { return spawn_by(payload, spawned, fork_for); }

bool spawn_by(struct reader *payload, struct spawned *spawned, forker *fork_process) {
    *spawned = (struct spawned){.streams = {-1, -1, -1}, .terminal_peer = -1, .report = -1, .reaper = -1};
    struct reader whole = *payload;
    spawned->kind = read_u8(payload);
    spawned->flags = read_u8(payload);
    if (spawned->kind == KIND_TCP      ? connect_loopback(read_u32(payload), spawned)
        : spawned->kind == KIND_ACCEPT ? listen_on_loopback(read_u32(payload), spawned)
                                       : start_process(whole, spawned, fork_process))
        return true;

    for (int stream = 0; stream < 3; stream++) close_descriptor(&spawned->streams[stream]);
    close_descriptor(&spawned->terminal_peer);
    close_descriptor(&spawned->report);
    close_descriptor(&spawned->reaper);
    return false;
}
