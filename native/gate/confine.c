/* Where the gate's sockets are made, and what it may do once it reads a guest's bytes. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../shared/seccomp.h"
#include "gate.h"

static void join(const char *link, int kind) {
    int namespace = open(link, O_RDONLY);
    if (namespace < 0 || setns(namespace, kind) < 0) die("join the VM's namespaces");
    close(namespace);
}

void join_users(void) { join("userns", CLONE_NEWUSER); }

void join_router(void) {
    join_users();
    join("netns", CLONE_NEWNET);
}

int in_router(int (*work)(const void *), const void *argument) {
    int status;
    pid_t child = syscall(SYS_clone, CLONE_FILES | SIGCHLD, NULL, NULL, NULL, 0);
    if (child == 0) {
        join_router();
        _exit(work(argument));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) die("fork");
    if (!WIFEXITED(status) || WEXITSTATUS(status) == 255) _exit(255);
    return WEXITSTATUS(status);
}

static int make_socket(const void *argument) {
    const int *kind = argument;
    int made = socket(kind[0], kind[1] | SOCK_NONBLOCK, kind[2]);
    if (made < 0 || made >= 255) die("make a socket in the VM's namespace");
    return made;
}

int router_socket(int family, int type, int protocol) {
    return in_router(make_socket, (int[]){family, type, protocol});
}

/* clang-format off */
static struct sock_filter rules[] = {
    ONLY_OWN_ARCHITECTURE,
    ALLOW(recvfrom), ALLOW(sendto), ALLOW(recvmsg), ALLOW(sendmsg), ALLOW(epoll_pwait), ALLOW(epoll_ctl),
    ALLOW(socket), ALLOW(connect), ALLOW(accept4), ALLOW(setsockopt), ALLOW(shutdown), ALLOW(close),
    ALLOW(fstat), ALLOW(read), ALLOW(readv), ALLOW(write), ALLOW(writev), ALLOW(lseek), ALLOW(getdents64), ALLOW(fcntl), ALLOW(ioctl),
    ALLOW(mmap), ALLOW(munmap), ALLOW(mprotect), ALLOW(madvise), ALLOW(brk), ALLOW(futex), ALLOW(prlimit64),
    ALLOW(getsockopt), ALLOW(getpeername), ALLOW(getsockname), ALLOW(timerfd_settime), ALLOW(clock_gettime), ALLOW(exit_group),
    /* Files may only be read. */
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0), REFUSE,
    LOAD(args[2]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 0, 1), REFUSE,
    RETURN(SECCOMP_RET_ALLOW),
};
/* clang-format on */

void confine(void) {
    if (!confine_to(0, rules, sizeof rules / sizeof *rules)) die("confine itself");
}
