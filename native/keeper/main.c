#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../shared/faults.h"
#include "../shared/needs_daemon.h"
#include "keeper.h"
#include "locks.h"

enum { LOG_PART_BYTES = 512 * 1024, FIRST_CONTACT_MS = 60000, RESTART_PAUSE_MS = 2000, MAX_CALLS = 10 };
enum {
    SIGNALS,
    LISTENER,
    DAEMON,
    CONSOLE,
    DIAGNOSTICS,
    HELPER_OUTPUT,
    LINK,
    LOCKS,
    PAGES,
    WATCHED = PAGES + PAGE_SLOTS
};

/* A guest decides how much goes into these, so each is kept to two parts of a fixed size. */
struct log {
    const char *name, *older;
    int file;
};

static struct log console = {"console.log", "console.log.1", -1}, diagnostics = {"vmm.log", "vmm.log.1", -1};
static struct pollfd watched[WATCHED];
static struct plan plan;
static pid_t vmm, helpers[MAX_HELPERS];
static struct duties duties;
static int ready_helpers, calls;
/* The client that is starting a daemon for this VM, if it is above zero. */
static pid_t caller;
static bool daemon_wanted;
static bool pages_wanted, guest_finished, contacted, daemon_said_goodbye, killing;

void die(const char *step) {
    dprintf(STDERR_FILENO, "ramet-keeper: %s: %s\n", step, strerror(errno));
    _exit(1);
}

int listen_at(const char *name) {
    struct sockaddr_un address = socket_named(name);
    unlink(name);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, 16) < 0) die(name);
    return listener;
}

static void unwatch(int index) {
    if (watched[index].fd >= 0) close(watched[index].fd);
    watched[index].fd = -1;
}

/* Returns the writing end of a new pipe whose reading end is watched. */
static int watch_pipe(int index) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) die("make a pipe");
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    unwatch(index);
    watched[index].fd = ends[0];
    return ends[1];
}

static void log_open(struct log *log) { log->file = open(log->name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600); }

/* The calls are counted, since a daemon that cannot adopt this VM must still be able to stop. */
static void call_daemon(void) {
    if (caller > 0) return;
    calls++;
    caller = start_detached(&plan.restart);
}

/* One that has missed the daemon's coming would start another, after the user has stopped it. */
static void end_call(void) {
    if (caller > 0) kill(caller, SIGKILL);
}

static void want_daemon(void) {
    if (daemon_wanted || !contacted || plan.spare || watched[DAEMON].fd >= 0) return;
    daemon_wanted = true;
    calls = 0;
    call_daemon();
}

/* Some VMMs stay when their guest halts, or boot it again. So the kernel's last line ends the VM. */
static void listen_for_last_words(const char *bytes, ssize_t count) {
    static char line[256];
    static size_t length;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] != '\n') {
            if (length < sizeof line - 1) line[length++] = bytes[i];
            continue;
        }
        line[length] = '\0';
        length = 0;
        for (int words = 0; words < plan.last_words_count; words++) {
            if (vmm > 0 && strstr(line, plan.last_words[words])) guest_finished = kill(vmm, SIGKILL) == 0;
        }
    }
}

/* Returns whether there may be more. What a full disk refuses is dropped, so that the VM never waits for its log. */
static bool log_pump(struct log *log, int index) {
    char bytes[4096];
    ssize_t count = read(watched[index].fd, bytes, sizeof bytes);
    if (count == 0) unwatch(index);
    if (index == CONSOLE) listen_for_last_words(bytes, count);
    if (index == DIAGNOSTICS && vmm > 0 && count > 0 && memmem(bytes, count, NEEDS_DAEMON, strlen(NEEDS_DAEMON)))
        want_daemon();
    if (count > 0 && write(log->file, bytes, count) > 0 && lseek(log->file, 0, SEEK_CUR) >= LOG_PART_BYTES) {
        close(log->file);
        rename(log->name, log->older);
        log_open(log);
    }
    return count > 0;
}

static void announce_if_ready(void) {
    if (ready_helpers == plan.helper_count && watched[DAEMON].fd >= 0) dprintf(watched[DAEMON].fd, "ready\n");
}

static void start_next_helper(void) {
    unwatch(HELPER_OUTPUT);
    announce_if_ready();
    if (ready_helpers == plan.helper_count) {
        namespace_unpublish();
        return;
    }
    int output = watch_pipe(HELPER_OUTPUT);
    helpers[ready_helpers] = start_helper(&plan, &plan.helpers[ready_helpers], output);
    close(output);
}

/* A helper is ready once it prints something, or exits with status 0. */
static void read_helper_output(void) {
    char bytes[256];
    ssize_t count = read(watched[HELPER_OUTPUT].fd, bytes, sizeof bytes);
    if (count == 0) unwatch(HELPER_OUTPUT);
    if (count <= 0) return;
    ready_helpers++;
    start_next_helper();
}

static _Noreturn void finish(int status) {
    vmm = 0;
    if (guest_finished) status = 0;
    for (int i = 0; i < plan.helper_count; i++) {
        if (helpers[i] > 0 && kill(helpers[i], SIGKILL) == 0) waitpid(helpers[i], NULL, 0);
    }
    namespace_unpublish();
    for (int i = 0; i < plan.lock_count; i++) flock(plan.locks[i], LOCK_UN);
    while (log_pump(&console, CONSOLE) || log_pump(&diagnostics, DIAGNOSTICS)) continue;
    int file = open("exit", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    dprintf(file, "%s %d\n", WIFSIGNALED(status) ? "signal" : "status",
            WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    _exit(0);
}

static void helper_ended(int index, int status) {
    helpers[index] = 0;
    if (killing) return;
    if (status != 0)
        dprintf(diagnostics.file, "ramet-keeper: %s ended with wait status %#x\n", plan.helpers[index].arguments[0],
                status);
    if (plan.helpers[index].guard) namespace_cut(&plan);
    /* One that ends well does so because the VMM has. */
    if (plan.helpers[index].companion && status != 0) kill(vmm, SIGKILL);
    if (index != ready_helpers) return;
    if (status != 0) {
        kill(vmm, SIGKILL);
        return;
    }
    ready_helpers++;
    start_next_helper();
}

static void take_signal(void) {
    struct signalfd_siginfo signal;
    if (read(watched[SIGNALS].fd, &signal, sizeof signal) <= 0) return;
    if (signal.ssi_signo == SIGALRM)
        dprintf(diagnostics.file, PAGE_SERVER_SAYS "none came within %d s\n", plan.page_wait_seconds);
    if (signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGALRM) kill(vmm, SIGKILL);
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == caller) caller = 0;
        if (pid == vmm) finish(status);
        for (int i = 0; i < plan.helper_count; i++) {
            if (helpers[i] == pid) helper_ended(i, status);
        }
    }
}

static void accept_daemon(void) {
    int connection = accept4(watched[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);
    if (connection < 0) return;
    unwatch(DAEMON);
    watched[DAEMON].fd = connection;
    contacted = true;
    daemon_said_goodbye = daemon_wanted = false;
    end_call();
    /* Before the greeting, after which the daemon opens the log and the link. */
    stand_in_end();
    dprintf(connection, "vmm %d\n", vmm);
    announce_if_ready();
}

/* The helpers go at the same time, since each process waits for the kernel as its tap closes. */
static void kill_all(void) {
    kill(vmm, SIGKILL);
    for (int i = 0; i < plan.helper_count; i++) {
        if (helpers[i] > 0) kill(helpers[i], SIGKILL);
    }
    killing = true;
    priority_restore(&plan, vmm, helpers);
}

static void daemon_has_gone(void) {
    unwatch(DAEMON);
    if (plan.spare) return kill_all();
    if (!daemon_said_goodbye) want_daemon();
    if (duties.log_file_bytes && !killing && !stand_in_begin(&watched[LINK], duties)) want_daemon();
}

/* It takes the place of one that has ended, or a new one, and so ends with the others. */
static void help_late(void) {
    int slot = 0;
    while (slot < plan.helper_count && (helpers[slot] > 0 || plan.helpers[slot].guard)) slot++;
    pid_t pid = slot < MAX_HELPERS && ready_helpers == plan.helper_count ? start_late_helper(&plan) : -1;
    if (pid > 0) {
        static char *name[] = {"a late helper", NULL};
        helpers[slot] = pid;
        plan.helpers[slot] = (struct program){.arguments = name};
        if (slot == plan.helper_count) ready_helpers = ++plan.helper_count;
    }
    dprintf(watched[DAEMON].fd, pid < 0 ? "unhelped\n" : "helped\n");
}

static void obey(char order) {
    static uint64_t number;
    if (order >= '0' && order <= '9') {
        number = 10 * number + order - '0';
        return;
    }
    if (order == 'm') {
        duties.mounts = number;
    } else if (order == 'l') {
        duties.log_file_bytes = number;
    } else if (order == 'K') {
        kill_all();
    } else if (order == 'H') {
        help_late();
    } else if (order == 'B') {
        daemon_said_goodbye = true;
    } else if (order == 'N') {
        priority_restore(&plan, vmm, helpers);
    } else if (order == 'T') {
        plan.spare = false;
        if (pages_wanted) alarm(plan.page_wait_seconds);
    }
    number = 0;
}

static void read_daemon(void) {
    char orders[64];
    ssize_t count = read(watched[DAEMON].fd, orders, sizeof orders);
    if (count <= 0) daemon_has_gone();
    for (ssize_t i = 0; i < count; i++) obey(orders[i]);
}

/* A guest that waits for a page gets a daemon, even after an orderly stop, and is ended if no server comes. */
static void attend_to_pages(void) {
    switch (pages_attend(watched + PAGES, diagnostics.file)) {
    case PAGES_WANTED:
        pages_wanted = true;
        if (plan.spare) break;
        want_daemon();
        alarm(plan.page_wait_seconds);
        break;
    case PAGES_SERVED:
        pages_wanted = false;
        alarm(0);
        break;
    case PAGES_FAILED:
        kill(vmm, SIGKILL);
        break;
    case PAGES_QUIET:
        break;
    }
}

static void watch_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if ((watched[SIGNALS].fd = signalfd(-1, &all, SFD_CLOEXEC)) < 0) die("watch signals");
}

static void start(void) {
    for (int i = 0; i < WATCHED; i++) watched[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    watch_signals();
    watched[LISTENER].fd = listen_at("keeper.sock");
    watched[LOCKS].fd = locks_listen();
    if (plan.page_wait_seconds) pages_listen(watched + PAGES);
    unlink("exit");
    unlink(console.older);
    unlink(diagnostics.older);
    log_open(&console);
    log_open(&diagnostics);

    if (namespace_needed(&plan)) namespace_create();
    int console_pipe = watch_pipe(CONSOLE), diagnostics_pipe = watch_pipe(DIAGNOSTICS);
    dup2(diagnostics_pipe, STDERR_FILENO);
    close(diagnostics_pipe);
    vmm = start_vmm(&plan, console_pipe);
    close(console_pipe);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    start_next_helper();
}

static int rehearse(void) {
    if (namespace_needed(&plan)) namespace_create();
    int status;
    return waitpid(start_vmm(&plan, STDOUT_FILENO), &status, 0) < 0 || status != 0;
}

int main(int count, char **arguments) {
    (void)count;
    plan_parse(arguments + 1, &plan);
    if (plan.rehearsal) return rehearse();
    /* Snapshots, the page server and the preloaded libraries all count in pages of this size. */
    if (getpagesize() != 4096) {
        errx(1, "this host's memory pages are %d KiB, and Ramet needs 4 KiB\nFix: boot a kernel with pages of 4 KiB",
             getpagesize() / 1024);
    }
    int started[2];
    pid_t child = pipe2(started, O_CLOEXEC) < 0 ? -1 : fork();
    if (child < 0) die("fork");
    if (child > 0) {
        /* The process that the daemon started exits once every socket is listening. */
        close(started[1]);
        return read(started[0], &(char){0}, 1) < 0;
    }
    close(started[0]);
    setsid();
    if (plan.low_priority) priority_lower(&plan);
    start();
    close(started[1]);
    for (;;) {
        bool calling = contacted && !plan.spare && watched[DAEMON].fd < 0 &&
                       (pages_wanted || (daemon_wanted && calls < MAX_CALLS));
        if (poll(watched, WATCHED,
                 calling || stand_in_must_retry() ? RESTART_PAUSE_MS
                 : contacted                      ? -1
                                                  : FIRST_CONTACT_MS) == 0) {
            /* A daemon that died between starting the keeper and connecting never learnt of this VM. */
            if (!contacted) kill(vmm, SIGKILL);
            /* The last call may have reached a daemon that was on its way out. */
            if (calling) call_daemon();
            if (stand_in_must_retry() && !stand_in_retry()) want_daemon();
        }
        if (watched[CONSOLE].revents) log_pump(&console, CONSOLE);
        if (watched[DIAGNOSTICS].revents) log_pump(&diagnostics, DIAGNOSTICS);
        if (watched[DAEMON].revents) read_daemon();
        if (watched[LISTENER].revents) accept_daemon();
        if (watched[LOCKS].revents) locks_attend(watched[LOCKS].fd);
        if (watched[HELPER_OUTPUT].revents) read_helper_output();
        if (!stand_in_attend()) want_daemon();
        attend_to_pages();
        if (watched[SIGNALS].revents) take_signal();
    }
}
