/*
 * Starts a program that stays in the host's network namespace and makes the router's uplink, as pasta does. The
 * AppArmor profiles of pasta let it open no other process's namespaces, so it gets them as from Podman: it starts in
 * the user namespace, and finds the network namespace mounted below /run/user.
 */
#include <linux/if_tun.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gate.h"

#define MOUNTED_NAMESPACE "/run/user/0/netns/router"

/* The kernel ends a helper with its keeper, but forgets that as AppArmor attaches a profile. */
static void end_with_keeper(void) {
    if (access("/sys/module/apparmor", F_OK) < 0) return;
    int helper = syscall(SYS_pidfd_open, getpid(), 0), keeper = syscall(SYS_pidfd_open, getppid(), 0);
    if (helper < 0 || keeper < 0 || fork() != 0) return;
    close(STDOUT_FILENO);
    poll((struct pollfd[]){{helper, POLLIN, 0}, {keeper, POLLIN, 0}}, 2, -1);
    syscall(SYS_pidfd_send_signal, helper, SIGKILL, NULL, 0);
    _exit(0);
}

/* The mount is private to this process. */
static void mount_namespace(void) {
    const char *hidden = access("/run/user", F_OK) == 0 ? "/run/user" : "/run";
    if (unshare(CLONE_NEWNS) < 0 || mount("tmpfs", hidden, "tmpfs", 0, NULL) < 0) die("make a mount namespace");
    mkdir("/run/user", 0700);
    if (mkdir("/run/user/0", 0700) < 0 || mkdir("/run/user/0/netns", 0700) < 0 ||
        mknod(MOUNTED_NAMESPACE, S_IFREG | 0600, 0) < 0 || mount("netns", MOUNTED_NAMESPACE, NULL, MS_BIND, NULL) < 0)
        die("mount the VM's network namespace");
}

/* A tap that goes with its namespace spares the program's exit a wait of some 30 ms for the kernel. */
static int make_tap(const void *name) {
    int device = open_tap(name);
    if (ioctl(device, TUNSETPERSIST, 1) < 0) die("keep the uplink");
    return close(device);
}

void start_uplink(void) {
    in_router(make_tap, next_word());
    end_with_keeper();
    join_users();
    mount_namespace();
    /* The program reports through this path. Until it has been looked up, AppArmor logs that as a refused creation. */
    access("/proc/self/fd/1", F_OK);
    char **program = other_words();
    signal(SIGPIPE, SIG_DFL);
    execv(program[0], program);
    die(program[0]);
}
