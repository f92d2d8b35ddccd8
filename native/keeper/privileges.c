/* Takes from the VMM's process what no VMM needs. Each adds a narrower seccomp filter of its own. */
#include <grp.h>

#include "../shared/seccomp.h"
#include "keeper.h"

enum { X32_CALLS = 0x40000000 };
enum {
    NEW_NAMESPACES =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP
};

#define PASS RETURN(SECCOMP_RET_ALLOW)
#define FAIL_WITH(error) RETURN(SECCOMP_RET_ERRNO | (error))
#define DENY(call, error) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), FAIL_WITH(error)

/* The rest of what is dangerous needs a capability, and without new namespaces none can be had. */
static struct sock_filter rules[] = {
    LOAD(arch),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
    FAIL_WITH(ENOSYS),
    LOAD(nr),
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1),
    FAIL_WITH(ENOSYS),
    DENY(unshare, EPERM),
    DENY(setns, EPERM),
    DENY(process_vm_readv, EPERM),
    DENY(process_vm_writev, EPERM),
    DENY(bpf, EPERM),
    DENY(perf_event_open, EPERM),
    DENY(keyctl, EPERM),
    DENY(add_key, EPERM),
    DENY(request_key, EPERM),
    DENY(syslog, EPERM),
    /* No filter can see what these two are asked to do. Told that they do not exist, callers use the older calls. */
    DENY(io_uring_setup, ENOSYS),
    DENY(clone3, ENOSYS),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
    LOAD(args[0]),
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, NEW_NAMESPACES, 0, 1),
    FAIL_WITH(EPERM),
    PASS,
};

static struct sock_filter no_tracing[] = {LOAD(nr), DENY(ptrace, EPERM), PASS};

static void install(struct sock_filter *filter, size_t bytes) {
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){bytes / sizeof *filter, filter}, 0, 0) < 0)
        die("install the seccomp filter");
}

void privileges_drop(const struct plan *plan) {
    /* With an empty bounding set, exec leaves even root without capabilities. An ordinary user has none to drop. */
    for (int capability = 0; prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0; capability++) continue;
    if (plan->user && (setgroups(0, NULL) < 0 || setgid(plan->user) < 0 || setuid(plan->user) < 0)) die("leave root");
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0) die("forbid new privileges");
    install(rules, sizeof rules);
    if (!plan->traces) install(no_tracing, sizeof no_tracing);
}
