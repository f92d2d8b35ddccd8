#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "container.h"
#include "later.h"
#include "launch.h"
#include "util.h"

#define PODMAN_LOG "/run/podman.log"
#define PATH "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static pid_t init;
static int init_pidfd = -1;

pid_t system_pid(void) { return init; }
int system_pidfd(void) { return init_pidfd; }

static _Noreturn void become(char **arguments, char **environment) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execve(arguments[0], arguments, environment);
    die(arguments[0]);
}

/* Podman's store lies on the disk itself, since an overlay cannot be written through another. A rootless container may
 * mount /proc only while there is one with nothing over it, and the boot id covers a part of the usual one. */
static _Noreturn void become_init(void) {
    int store = container_detach("/disk/system/containers"), agent = container_detach("/init");
    if (!container_create(SYSTEM_ROOT, true) || !make_directories("/var/lib/containers") ||
        !container_attach(store, "/var/lib/containers") ||
        !mount_at("tmpfs", "/run", "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") || !make_directories("/run/ramet/root") ||
        !mount_at("proc", "/run/ramet/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) ||
        !container_attach_file(agent, "/run/ramet/agent") || mount(NULL, "/", NULL, MS_REC | MS_SHARED, NULL) < 0 ||
        setsid() < 0)
        die(last_failure());
    become((char *[]){"/sbin/init", NULL}, (char *[]){PATH, "container=ramet", NULL});
}

static bool mount_root(void) {
    return mount_at("/dev/vdc", "/system-image", "squashfs", MS_RDONLY, NULL) &&
           make_directories("/disk/system/upper") && make_directories("/disk/system/work") &&
           make_directories("/disk/system/containers") &&
           mount_at("overlay", SYSTEM_ROOT, "overlay", 0,
                    "lowerdir=/system-image,upperdir=/disk/system/upper,workdir=/disk/system/work,redirect_dir=on");
}

/* There is no udev to make these. Opening one loads its module. */
static bool offer_modules(void) {
    return (make_directories("/sbin") && symlink("/init", MODPROBE) == 0 && make_directories("/dev/net") &&
            mknod("/dev/net/tun", S_IFCHR, makedev(10, 200)) == 0 && chmod("/dev/net/tun", 0666) == 0 &&
            mknod("/dev/loop-control", S_IFCHR | 0600, makedev(10, 237)) == 0 && chmod("/dev/fuse", 0666) == 0) ||
           fail("make the system's devices");
}

/* "degraded" counts too: a unit that fails is the user's to see to. */
static bool await_start(struct reader *unused UNUSED) {
    if (setns(init_pidfd, CLONE_NEWPID) < 0) return fail("enter the system");
    pid_t pid = fork();
    if (pid == 0) {
        /* Until systemd has left the agent's root, the mounts that it gets are not there to be joined. */
        while (setns(init_pidfd, CLONE_NEWNS) < 0 || access("/run/systemd/private", F_OK) < 0) usleep(50000);
        become((char *[]){"/usr/bin/systemctl", "is-system-running", "--wait", "--quiet", NULL},
               (char *[]){PATH, NULL});
    }
    int status;
    errno = 0;
    return (pid > 0 && waitpid(pid, &status, 0) > 0 && WIFEXITED(status)) || fail("systemd ended as it started");
}

bool system_boot(void) {
    static const char CONTROLLERS[] = "+cpu +io +memory +pids";
    if (!mount_root() || !offer_modules() ||
        !write_file("/sys/fs/cgroup/workload/cgroup.subtree_control", CONTROLLERS) ||
        !make_directories("/sys/fs/cgroup/workload/system"))
        return false;
    int cgroup = open("/sys/fs/cgroup/workload/system", O_DIRECTORY | O_CLOEXEC);
    struct clone_args arguments = {.flags = CLONE_INTO_CGROUP | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_PIDFD,
                                   .pidfd = (uintptr_t)&init_pidfd,
                                   .exit_signal = SIGCHLD,
                                   .cgroup = cgroup};
    pid_t pid = syscall(SYS_clone3, &arguments, sizeof arguments);
    if (pid == 0) become_init();
    close(cgroup);
    if (pid < 0) return fail("start systemd");
    init = pid;
    return later(await_start, NULL);
}

void system_run_podman(int socket, bool privileged) {
    int root = container_detach(CONTAINER_ROOT), log = open(PODMAN_LOG, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0 ||
        dup2(log, STDERR_FILENO) < 0 || setns(init_pidfd, CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWCGROUP) < 0 ||
        !container_attach(root, "/run/ramet/root") || dup2(socket, STANDBY_SOCKET) < 0 || setsid() < 0)
        die("enter the system");
    /* The standby drops what was not asked for. */
    char added[24];
    snprintf(added, sizeof added, "%llx", (unsigned long long)added_capabilities);
    become((char *[]){"/usr/bin/podman", "run", "--name=workload", "--replace", "--network=host", "--uts=host",
                      "--no-hosts", "--log-driver=none", "--pids-limit=-1", "--ulimit=host", "--preserve-fds=1",
                      privileged           ? "--privileged=true"
                      : added_capabilities ? "--cap-add=all"
                                           : "--privileged=false",
                      "--volume=/run/ramet/agent:" STANDBY_PROGRAM ":ro", "--rootfs", "/run/ramet/root",
                      STANDBY_PROGRAM, added, NULL},
           (char *[]){PATH, "HOME=/root", NULL});
}

bool system_podman_failed(void) {
    char said[768];
    read_file_at(AT_FDCWD, PODMAN_LOG, said, sizeof said);
    errno = 0;
    return fail("Podman did not make the container: %s", said);
}

void system_modprobe(char **arguments) {
    if (chroot(SYSTEM_ROOT) < 0 || chdir("/") < 0) die("enter the system");
    become(arguments, (char *[]){PATH, NULL});
}
