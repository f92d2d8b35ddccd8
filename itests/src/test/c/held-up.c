/* held-up vfork|trace|stop|pipe|message: one process holds another up in that way, until the file /go appears. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/msg.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *way;

static void hold_up(void) {
    dprintf(STDOUT_FILENO, "%s waits\n", way);
    while (access("/go", F_OK) < 0) usleep(50000);
}

static int go_on(void) { return dprintf(STDOUT_FILENO, "%s went on\n", way) < 0; }

static int by_vfork(void) {
    if (vfork() != 0) return go_on();
    hold_up();
    _exit(0);
}

static int by_stopping(int traced) {
    pid_t child = fork();
    if (child == 0) return (traced && ptrace(PTRACE_TRACEME, 0, 0, 0) < 0) || raise(SIGSTOP) || go_on();
    int status;
    if (waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status)) return 1;
    hold_up();
    return (traced ? ptrace(PTRACE_CONT, child, 0, 0) : kill(child, SIGCONT)) < 0 || wait(NULL) < 0;
}

static int by_named_pipe(void) {
    if (mkfifo("/pipe", 0600) < 0) return 1;
    if (fork() != 0) return open("/pipe", O_RDONLY) < 0 || go_on();
    hold_up();
    return open("/pipe", O_WRONLY) < 0;
}

static int by_message(void) {
    int queue = msgget(IPC_PRIVATE, 0600);
    long type = 1;
    if (fork() != 0) return msgrcv(queue, &type, 0, 0, 0) < 0 || go_on();
    hold_up();
    return msgsnd(queue, &type, 0, 0) < 0;
}

int main(int count, char **words) {
    if (count != 2) return 2;
    way = words[1];
    if (strcmp(way, "vfork") == 0) return by_vfork();
    if (strcmp(way, "pipe") == 0) return by_named_pipe();
    if (strcmp(way, "message") == 0) return by_message();
    return by_stopping(strcmp(way, "trace") == 0);
}
