/* Starts the VMM, its helpers, and a daemon in place of one that crashed. */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"

enum { ABOVE_FIXED_DESCRIPTORS = 32 };

static _Noreturn void become(const struct program *program) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execve(program->arguments[0], program->arguments, program->environment);
    die(program->arguments[0]);
}

static pid_t fork_or_die(void) {
    pid_t pid = fork();
    if (pid < 0) die("fork");
    return pid;
}

/* Called after the last change of credentials, which would undo it. */
static void die_with(pid_t keeper) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper) _exit(1);
}

static int out_of_the_way(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, ABOVE_FIXED_DESCRIPTORS);
    if (moved < 0) die("move a descriptor");
    close(descriptor);
    return moved;
}

/* With an empty bounding set, exec leaves even root without capabilities. An ordinary user has none to drop. */
static void drop_privileges(void) {
    for (int capability = 0; prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0; capability++) continue;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0) die("forbid new privileges");
}

pid_t start_vmm(const struct plan *plan, int console) {
    int sockets[MAX_SOCKETS], execed[2];
    for (int i = 0; i < plan->socket_count; i++) sockets[i] = out_of_the_way(listen_at(plan->sockets[i]));
    if (pipe2(execed, O_CLOEXEC) < 0) die("make a pipe");
    execed[1] = out_of_the_way(execed[1]);

    pid_t keeper = getpid(), pid = fork_or_die();
    if (pid == 0) {
        dup2(console, STDOUT_FILENO);
        if (plan->tap.name) dup2(out_of_the_way(namespace_create(plan)), TAP_DESCRIPTOR);
        for (int i = 0; i < plan->socket_count; i++) dup2(sockets[i], FIRST_SOCKET_DESCRIPTOR + i);
        drop_privileges();
        die_with(keeper);
        become(&plan->vmm);
    }
    for (int i = 0; i < plan->socket_count; i++) close(sockets[i]);
    close(execed[1]);
    char nothing;
    if (read(execed[0], &nothing, 1) < 0) die("wait for the VMM");
    close(execed[0]);
    return pid;
}

pid_t start_helper(const struct program *helper, int output) {
    pid_t keeper = getpid(), pid = fork_or_die();
    if (pid == 0) {
        dup2(output, STDOUT_FILENO);
        if (helper->in_namespace) namespace_join();
        die_with(keeper);
        become(helper);
    }
    return pid;
}

void start_detached(const struct program *program) {
    if (fork() == 0) become(program);
}
