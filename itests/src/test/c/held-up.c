/* held-up vfork|trace|stop: one process holds another up in that way, until the file /go appears. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static void hold_up(const char *way) {
    dprintf(STDOUT_FILENO, "%s waits\n", way);
    while (access("/go", F_OK) < 0) usleep(50000);
}

static int go_on(const char *way) { return dprintf(STDOUT_FILENO, "%s went on\n", way) < 0; }

static int wait_in_vfork(const char *way) {
    if (vfork() != 0) return go_on(way);
    hold_up(way);
    _exit(0);
}

static int stop_child(const char *way, int traced) {
    pid_t child = fork();
    if (child == 0) return (traced && ptrace(PTRACE_TRACEME, 0, 0, 0) < 0) || raise(SIGSTOP) || go_on(way);
    int status;
    if (waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status)) return 1;
    hold_up(way);
    return (traced ? ptrace(PTRACE_CONT, child, 0, 0) : kill(child, SIGCONT)) < 0 || wait(NULL) < 0;
}

int main(int count, char **words) {
    if (count != 2) return 2;
    const char *way = words[1];
    return strcmp(way, "vfork") == 0 ? wait_in_vfork(way) : stop_child(way, strcmp(way, "trace") == 0);
}
