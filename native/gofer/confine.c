/* What the gofer may still do once it reads a sandbox's requests: work on files, and no more. */
#include <sched.h>
#include <unistd.h>

#include "../shared/seccomp.h"
#include "gofer.h"

/* clang-format off */
static struct sock_filter rules[] = {
    ONLY_OWN_ARCHITECTURE,
    ALLOW(futex), ALLOW(read), ALLOW(sendmsg), ALLOW(sendto), ALLOW(fstat), ALLOW(close), ALLOW(openat),
    ALLOW(geteuid), ALLOW(getegid), ALLOW(dup), ALLOW_POLL, ALLOW(accept), ALLOW(shutdown), ALLOW(socketpair),
    ALLOW(pread64), ALLOW(pwrite64), ALLOW(lseek), ALLOW(getdents64), ALLOW(fsync), ALLOW(fdatasync), ALLOW(fallocate),
    ALLOW(truncate), ALLOW(ftruncate), ALLOW(copy_file_range), ALLOW(flock), ALLOW(fcntl), ALLOW(newfstatat), ALLOW(statfs),
    ALLOW(fstatfs), ALLOW(mkdirat), ALLOW(mknodat), ALLOW(symlinkat), ALLOW(linkat), ALLOW(readlinkat),
    ALLOW(unlinkat), ALLOW(renameat), ALLOW(renameat2), ALLOW(fchownat), ALLOW(utimensat),
    ALLOW(getxattr), ALLOW(setxattr), ALLOW(listxattr), ALLOW(removexattr),
#ifdef __x86_64__
    /* musl prefers these older calls, which arm64 does not have. */
    ALLOW(open), ALLOW(dup2), ALLOW(mkdir), ALLOW(chmod), ALLOW(stat), ALLOW(lstat),
#else
    ALLOW(dup3), ALLOW(fchmodat),
#endif
    ALLOW(memfd_create), ALLOW(mmap), ALLOW(mremap), ALLOW(munmap), ALLOW(mprotect), ALLOW(madvise), ALLOW(brk),
    ALLOW(inotify_init1), ALLOW(inotify_add_watch), ALLOW(inotify_rm_watch), ALLOW(clock_gettime), ALLOW(nanosleep),
    ALLOW(rt_sigprocmask), ALLOW(write), ALLOW(writev), ALLOW(exit), ALLOW(exit_group),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 1, 0), REFUSE,
    LOAD(args[0]), BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0), REFUSE,
    RETURN(SECCOMP_RET_ALLOW),
};
/* clang-format on */

void confine(void) {
    /* Root needs these to give files their owners. */
    uint32_t kept = geteuid() == 0 ? 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER | 1 << CAP_FSETID : 0;
    if (!confine_to(kept, rules, COUNT(rules))) die("confine itself");
}
