/* The agent as the first process of an exact machine: it carries out the host's orders, and tells it what happens. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../identity.h"
#include "../launch.h"
#include "../workload.h"
#include "exact.h"

static bool woken = true;
static int child_signals;

static void wake(void) { woken = true; }

static struct timer alarm_clock = {.rings = wake};

/* The owner and mode are those of a file that this makes. */
static bool put(struct reader *fields) {
    char *path = read_text(fields);
    uint32_t mode = read_u32(fields), uid = read_u32(fields), gid = read_u32(fields);
    uint64_t offset = read_u64(fields);
    if (!is_whole(fields) || !make_parent(path)) return false;
    bool is_new = access(path, F_OK) < 0;
    int file = open(path, O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT : 0), 0600);
    bool written = (file >= 0 && (!is_new || (fchown(file, uid, gid) == 0 && fchmod(file, mode) == 0)) &&
                    pwrite(file, fields->at, fields->left, offset) == (ssize_t)fields->left) ||
                   fail("write %s", path);
    close_descriptor(&file);
    return written;
}

static bool load_module(struct reader *fields) {
    const char *path = read_text(fields), *parameters = read_text(fields);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    bool loaded = syscall(SYS_finit_module, file, parameters, 0) == 0 || errno == EEXIST || fail("load %s", path);
    close_descriptor(&file);
    return loaded;
}

static bool obey(enum order order, struct reader *fields) {
    switch (order) {
    case ORDER_WAKE:
        timer_set(&alarm_clock, read_u64(fields));
        return true;
    case ORDER_PUT:
        return put(fields);
    case ORDER_LOAD_MODULE:
        return load_module(fields);
    case ORDER_ADD_PARTITION:
        return disks_add_partition(fields);
    case ORDER_SET_DISK:
        return disks_set(fields);
    case ORDER_OPEN_WORLD:
        return world_open(fields);
    case ORDER_START:
        return services_start(fields);
    case ORDER_EXEC:
        return services_exec(fields);
    case ORDER_INPUT:
    case ORDER_CLOSE_INPUT:
    case ORDER_RESIZE:
    case ORDER_DROP:
        return streams_obey(order, fields);
    case ORDER_DNS_ANSWER:
        world_answer_query(fields);
        return true;
    case ORDER_CONDITION:
        switch_set_condition(fields);
        return true;
    case ORDER_UNPLUG:
        switch_unplug(read_u8(fields));
        return true;
    case ORDER_KILL:
        services_kill(read_u8(fields) % MAX_SERVICES);
        return true;
    case ORDER_RESEED:
        return identity_reseed(fields->at);
    case ORDER_PERTURB:
        return scheduler_perturb(fields);
    case ORDER_HOLD_THREAD:
        return scheduler_hold_thread(fields);
    case ORDER_OFFSET_CLOCK:
        return tracing_offset_clock(fields);
    }
    errno = 0;
    return fail("this machine is too old for order %d", order);
}

static void obey_all(struct reader turn) {
    while (turn.left) {
        enum order order = read_u8(&turn);
        struct reader fields = {.left = read_u32(&turn), .at = NULL};
        fields.at = (uint8_t *)read_bytes(&turn, fields.left);
        if (!obey(order, &fields)) {
            tell(EVENT_FAILED, NULL, 0, last_failure(), strlen(last_failure()));
            return;
        }
    }
}

static void reap(struct handler *self UNUSED) {
    if (read(child_signals, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) < 0) return;
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        tracing_note(pid, status);
        if (WIFSTOPPED(status)) continue;
        services_process_ended(pid);
        streams_process_ended(pid, status);
        /* A process's last output may be large, so each gets a turn of its own. */
        if (has_told()) {
            raise(SIGCHLD);
            return;
        }
    }
}

void conduct(const char *mailbox_address) {
    static struct handler children = {reap};
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    if ((child_signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) < 0) die("watch signals");
    loop_watch(child_signals, &children, EPOLLIN);
    /* Above the reapers, so that nothing else runs between an event and its turn. */
    set_scheduler(SCHED_FIFO, 2);
    identity_init();
    launch_init();
    workload_init();
    turns_open(strtoull(mailbox_address, NULL, 0));
    for (;;) {
        while (woken || has_told()) {
            woken = false;
            obey_all(take_turns());
        }
        loop_step();
    }
}
