/* Makes each service's container. Its disks are mounted in it alone, so that they are unmounted when it ends. */
#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../container.h"
#include "../identity.h"
#include "../launch.h"
#include "../mounts.h"
#include "../network.h"
#include "../trust.h"
#include "exact.h"

static struct {
    pid_t first_process;
    int pidfd;
} services[MAX_SERVICES];

/* The order that is being carried out. */
static int service;
static struct reader interfaces, container;

int services_open_cgroup(int number, const char *file) {
    char path[64];
    snprintf(path, sizeof path, "/sys/fs/cgroup/service-%d/%s", number, file);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static pid_t fork_into_cgroup(uint64_t flags) {
    int cgroup = services_open_cgroup(service, ".");
    struct clone_args arguments = {.flags = flags | CLONE_INTO_CGROUP,
                                   .pidfd = flags & CLONE_PIDFD ? (uintptr_t)&services[service].pidfd : 0,
                                   .exit_signal = SIGCHLD,
                                   .cgroup = cgroup};
    pid_t pid = syscall(SYS_clone3, &arguments, sizeof arguments);
    if (pid < 0) fail("start a process");
    close(cgroup);
    return pid;
}

static bool set_sysctls(char **pairs) {
    for (; pairs[0] && pairs[1]; pairs += 2) {
        if (!write_file(pairs[0], pairs[1])) return false;
    }
    return true;
}

/* Only a service that is to trust more than its image has this file, with the fields of a TRUST request. */
static bool map_trust(struct reader *fields) {
    struct stat size;
    int file = open("/run/trust", O_RDONLY | O_CLOEXEC);
    if (file < 0) return true;
    fields->left = fstat(file, &size) < 0 ? 0 : size.st_size;
    fields->at = mmap(NULL, fields->left, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    return fields->at != MAP_FAILED || fail("read the certificates");
}

/* The service's own folder, which has its host name and other such files, takes the place of /run. */
static bool make_container(const struct launch *launch) {
    char *folder = read_text(&container), *hostname = read_text(&container), *disk = read_text(&container);
    char **tiers = read_texts(&container, 0), **sysctls = read_texts(&container, 0);
    bool read_only = read_u8(&container);
    uint32_t count = read_u32(&container);
    struct mount_plan *mounts = calloc(count, sizeof *mounts);
    if (!mounts || sethostname(hostname, strlen(hostname)) < 0) return fail("make the container");
    if (!network_init() || !network_set_interfaces(&interfaces) || !set_sysctls(sysctls) ||
        !mount_at(folder, "/run", NULL, MS_BIND, NULL) || !container_mount_disk(disk) ||
        !container_stack_image((const char **)tiers))
        return false;
    for (struct mount_plan *plan = mounts; plan < mounts + count; plan++) {
        if (!mount_read(&container, plan) || !mount_make_place(plan) || !mount_detach(plan)) return false;
    }
    struct reader trust = {0};
    if (!map_trust(&trust) || !container_create(CONTAINER_ROOT, launch->flags & FLAG_PRIVILEGED)) return false;
    for (struct mount_plan *plan = mounts; plan < mounts + count; plan++) {
        if (!mount_attach(plan)) return false;
    }
    return (!trust.at || trust_write(&trust)) && (!read_only || mount_seal_root(launch->directory));
}

static pid_t fork_first_process(struct launch *launch, int report) {
    pid_t pid = fork_into_cgroup(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_PIDFD);
    if (pid == 0 && !(launch->entered = make_container(launch))) launch_refuse(report, STATUS_REFUSED);
    if (pid > 0) services[service].first_process = pid;
    return pid;
}

static void return_home(int kind) {
    static const char *homes[] = {"/proc/self/ns/net", "/proc/self/ns/pid"};
    static int home[COUNT(homes)];
    for (size_t i = 0; i < COUNT(homes) && !home[i]; i++) home[i] = open(homes[i], O_RDONLY | O_CLOEXEC);
    if (setns(home[kind == CLONE_NEWPID], kind) < 0) die("leave a container");
}

static pid_t fork_command(struct launch *launch, int report) {
    launch->container = services[service].pidfd;
    if (!services[service].first_process || setns(launch->container, CLONE_NEWPID) < 0) return -1;
    pid_t pid = fork_into_cgroup(0);
    if (pid != 0) return_home(CLONE_NEWPID);
    if (pid == 0 && setns(launch->container, CLONE_NEWNET | CLONE_NEWUTS) < 0) {
        fail("enter the container");
        launch_refuse(report, STATUS_REFUSED);
    }
    return pid;
}

static bool start_process(uint32_t channel, struct reader *fields, forker *fork_process) {
    struct spawned spawned;
    added_capabilities = read_u64(fields);
    if (!spawn_by(fields, &spawned, fork_process)) return false;
    streams_add(channel, &spawned);
    return true;
}

/* Each start has a new network namespace, as a machine that boots remembers no connection. */
bool services_start(struct reader *fields) {
    uint32_t channel = read_u32(fields);
    service = read_u8(fields) % MAX_SERVICES;
    interfaces = *fields;
    /* The first call notes where home is. */
    return_home(CLONE_NEWNET);
    bool started =
        sdk_listen(service) && (unshare(CLONE_NEWNET) == 0 || fail("make a network")) && switch_plug(service, fields);
    container.left = read_u32(fields);
    container.at = (uint8_t *)read_bytes(fields, container.left);
    started = started && is_whole(fields) && start_process(channel, fields, fork_first_process);
    return_home(CLONE_NEWNET);
    return started;
}

/* A service may have ended since the host last heard of it, which is no failure of the machine. */
bool services_exec(struct reader *fields) {
    uint32_t channel = read_u32(fields);
    service = read_u8(fields) % MAX_SERVICES;
    if (!start_process(channel, fields, fork_command))
        tell(EVENT_ENDED, (uint32_t[]){channel, STATUS_REFUSED}, 8, NULL, 0);
    return true;
}

/* Not by cgroup.kill, after which Linux 6.1 also kills whatever is later born into that cgroup. */
void services_kill(int number) {
    if (services[number].first_process) kill(services[number].first_process, SIGKILL);
}

void services_process_ended(pid_t pid) {
    for (int i = 0; i < MAX_SERVICES; i++) {
        if (services[i].first_process != pid) continue;
        services[i].first_process = 0;
        close(services[i].pidfd);
        switch_unplug(i);
    }
}
