/* Starts the VMM, its helpers, and a daemon in place of one that crashed. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"

enum { ROOM_FOR_DESCRIPTORS = 1000 };

static _Noreturn void become(const struct program *program) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execve(program->arguments[0], program->arguments, program->environment);
    die(program->arguments[0]);
}

pid_t spawn(unsigned long flags, int cgroup) {
    /* Joining a cgroup afterwards would wait milliseconds for a lock of the whole kernel. */
    const uint64_t into_cgroup = 1ULL << 33;
    uint64_t request[11] = {[0] = flags | into_cgroup, [4] = SIGCHLD, [10] = cgroup};
    pid_t pid = cgroup < 0 ? syscall(SYS_clone, flags | SIGCHLD, NULL, NULL, NULL, 0)
                           : syscall(SYS_clone3, request, sizeof request);
    if (pid < 0) die(flags ? "create namespaces" : cgroup < 0 ? "fork" : "start a process in the VM's cgroup");
    return pid;
}

int out_of_the_way(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, ABOVE_FIXED_DESCRIPTORS);
    if (moved < 0) die("move a descriptor");
    close(descriptor);
    return moved;
}

static _Noreturn void become_vmm(const struct plan *plan, int to_keeper) {
    if (plan->jailed) jail_enter(plan);
    privileges_drop(plan);
    /* This follows the last change of credentials, which would undo it. The pipe tells of a keeper that died before. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (poll(&(struct pollfd){.fd = to_keeper}, 1, 0) != 0) _exit(1);
    if (plan->rehearsal) _exit(0);
    /* Once a process has threads, its table of descriptors takes milliseconds to grow. */
    if (plan->traces) fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, ROOM_FOR_DESCRIPTORS);
    become(&plan->vmm);
}

/* A PID namespace can only be given to a child, so this process stands between the keeper and the VMM. */
static _Noreturn void usher_vmm(const struct plan *plan, const int *inherited, int to_keeper) {
    /* VFIO counts the guest's memory as locked. */
    if (plan->pins_memory && setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) < 0)
        die("let the VMM pin its memory");
    if (namespace_needed(plan)) namespace_join(!plan->user, !plan->host_network);
    namespace_set_up(plan);
    for (int i = 0; i < plan->socket_count + plan->file_count + plan->pair_count; i++)
        dup2(inherited[i], FIRST_SOCKET_DESCRIPTOR + i);
    if (CPU_COUNT(&plan->processors) > 0 && sched_setaffinity(0, sizeof plan->processors, &plan->processors) < 0)
        die("pin the VM to its processors");

    unsigned long apart = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS;
    if (plan->user && !plan->tap_count && !plan->host_network) apart |= CLONE_NEWNET;
    pid_t vmm = spawn(CLONE_PARENT | (plan->jailed ? apart : 0), -1);
    if (vmm == 0) become_vmm(plan, to_keeper);
    _exit(write(to_keeper, &vmm, sizeof vmm) < 0);
}

pid_t start_vmm(const struct plan *plan, int console) {
    int inherited[MAX_SOCKETS + MAX_FILES + MAX_PAIRS], count = 0, report[2];
    for (int i = 0; i < plan->socket_count; i++) inherited[count++] = out_of_the_way(listen_at(plan->sockets[i]));
    /* Opened here, since the daemon's descriptors cannot be from inside a user namespace. */
    for (int i = 0; i < plan->file_count; i++) {
        int file = open(plan->files[i], O_RDONLY | O_CLOEXEC);
        if (file < 0) die(plan->files[i]);
        inherited[count++] = out_of_the_way(file);
    }
    for (int i = 0; i < plan->pair_count; i++) inherited[count++] = plan->vmm_ends[i];
    if (pipe2(report, O_CLOEXEC) < 0) die("make a pipe");
    report[1] = out_of_the_way(report[1]);

    pid_t usher = spawn(0, plan->cgroup), vmm;
    if (usher == 0) {
        close(report[0]);
        dup2(console, STDOUT_FILENO);
        usher_vmm(plan, inherited, report[1]);
    }
    for (int i = 0; i < count; i++) close(inherited[i]);
    close(report[1]);
    /* An usher that failed is reported as the VMM. */
    if (read(report[0], &vmm, sizeof vmm) != sizeof vmm) vmm = usher;
    if (read(report[0], &(char){0}, 1) < 0) die("wait for the VMM");
    close(report[0]);
    return vmm;
}

pid_t start_helper(const struct plan *plan, const struct program *helper, int output) {
    pid_t keeper = getpid(), pid = spawn(0, plan->cgroup);
    if (pid == 0) {
        dup2(output, STDOUT_FILENO);
        if (helper->in_namespace) namespace_join(true, true);
        for (int i = 0; helper->companion && i <= plan->pair_count; i++)
            dup2(plan->companion_ends[i], FIRST_COMPANION_DESCRIPTOR + i);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != keeper) _exit(1);
        become(helper);
    }
    for (int i = 0; helper->companion && i <= plan->pair_count; i++) close(plan->companion_ends[i]);
    return pid;
}

pid_t start_late_helper(const struct plan *plan) {
    static char words[8192];
    char *arguments[16] = {0};
    int file = open("late-helper", O_RDONLY | O_CLOEXEC), output[2], status = -1;
    ssize_t length = read(file, words, sizeof words - 1);
    close(file);
    for (ssize_t at = 0, count = 0; at < length && count < 15; at += strlen(words + at) + 1)
        arguments[count++] = words + at;
    if (!arguments[0] || pipe2(output, O_CLOEXEC) < 0) return -1;
    pid_t pid = start_helper(plan, &(struct program){arguments, (char *[]){NULL}, .in_namespace = true}, output[1]);
    close(output[1]);
    bool printed = read(output[0], words, sizeof words) > 0;
    close(output[0]);
    return printed ? pid : waitpid(pid, &status, 0) > 0 && status == 0 ? 0 : -1;
}

pid_t start_detached(const struct program *program) {
    pid_t pid = fork();
    if (pid == 0) become(program);
    return pid;
}
