#include "init.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "link.h"
#include "util.h"

bool init_fork(bool has_terminal) {
    /* First, since the command may list the processes at once. */
    rename_process("ramet-init");
    pid_t command = fork();
    if (command < 0) return fail("start the command");
    /* The terminal's signals then reach the command once, and not through this process as well. */
    if (command == 0)
        return !has_terminal || (setpgid(0, 0) == 0 && tcsetpgrp(STDIN_FILENO, getpid()) == 0) ||
               fail("take the terminal");
    keep_descriptors(-1, -1);
    link_wipe();
    sigset_t all;
    sigfillset(&all);
    for (int status;;) {
        int signal = sigwaitinfo(&all, NULL);
        if (signal > 0 && signal != SIGCHLD) kill(command, signal);
        for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (pid == command) _exit(exit_status(status));
        }
    }
}
