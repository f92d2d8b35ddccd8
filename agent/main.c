/* PID 1 of every guest: boots to idle, then does what the host asks over the link. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "boot.h"
#include "channel.h"
#include "connections.h"
#include "container.h"
#include "disk.h"
#include "events.h"
#include "exact/exact.h"
#include "generators.h"
#include "identity.h"
#include "inherited.h"
#include "kept.h"
#include "later.h"
#include "launch.h"
#include "link.h"
#include "mounts.h"
#include "network.h"
#include "oom.h"
#include "phases.h"
#include "pipes.h"
#include "share.h"
#include "spawn.h"
#include "system.h"
#include "thrashing.h"
#include "trust.h"
#include "util.h"
#include "workload.h"

enum { POSTPONE_MILLIS = 3 };

static struct watched signals;

/* A host repeats unanswered requests after a break. It numbers them upwards within its session, so none runs twice. */
static uint64_t session, last_request;
/* What the request that is being carried out has to say beyond its success. */
static uint32_t reply_value;

/* What the latest requests came to, by their numbers. Several may be unanswered when the link breaks. */
static struct outcome {
    uint64_t request;
    uint32_t value;
    char *failure; /* NULL if it succeeded */
} outcomes[64];

static bool send_signal(struct reader *payload) {
    pid_t pid = channel_process(read_u64(payload));
    int signal = read_u32(payload);
    if (pid <= 0) return true;
    reply_value = workload_would_notice(pid, signal);
    return kill(pid, signal) == 0 || fail("send signal %d", signal);
}

/* A workload with its source's host keys, or another home's authorities, stays frozen until the host has sent new ones.
 */
static bool renew(struct reader *payload) {
    reply_value = inherited_items() | (trust_is_stale(payload) ? STALE_TRUST : 0);
    if (!identity_apply(payload) || !network_apply(payload)) return false;
    connections_reset();
    return generators_renew() && disk_thaw() && inherited_renew_id() &&
           (reply_value & (HOST_KEYS | STALE_TRUST) || workload_thaw()) && phase_end(&phases, "thaw the workload");
}

static bool sync_all(struct reader *unused UNUSED) {
    sync();
    return true;
}

/* A sandbox's checkpoint holds no page that is yet to be written, so the host's files must have them all. */
static bool await_frozen(struct reader *unused UNUSED) {
    return workload_await_frozen() && (!in_sandbox || sync_all(NULL));
}

static bool later_if_shared(bool (*work)(struct reader *)) {
    return mounts_need_the_agent() ? later(work, NULL) : work(NULL);
}

/* Some sysctls belong to the container's IPC namespace. A cgroup's limit is passed over if the kernel lacks its
 * controller, and the machine's size is then the only limit. */
static bool set_sysctls(struct reader *payload) {
    if (!spawn_enter_container(CLONE_NEWIPC)) return false;
    while (payload->left) {
        const char *path = read_text(payload), *value = read_text(payload);
        if (!is_whole(payload)) return false;
        if (!write_file(path, value) && !(errno == ENOENT && strstr(path, "/sys/fs/cgroup/") == path)) return false;
    }
    return true;
}

static void start_epoch(void) {
    channels_start_epoch();
    inherited_mark();
}

static bool perform(enum frame_type type, struct reader *payload) {
    switch (type) {
    case CONFIGURE:
        return identity_apply(payload) && network_init() && network_apply(payload) && container_mount_disk("/dev/vdb");
    case MOUNT_IMAGE:
        return container_mount_image(payload);
    case RESTORE:
        start_epoch();
        return renew(payload);
    case RENEW:
        return renew(payload);
    case READDRESS:
        start_epoch();
        return network_apply(payload);
    case FREEZE:
        (in_sandbox ? oom_rest : thrashing_forget)();
        network_settle();
        inherited_find();
        return workload_freeze() && later_if_shared(await_frozen);
    case PREPARE_CLONES:
        return (!in_sandbox || pipes_wipe()) && connections_find() && generators_find();
    case KEEP_CONNECTIONS:
        return connections_keep(payload);
    case THAW:
        connections_forget();
        generators_forget();
        return identity_set_clock(payload) && disk_thaw() && workload_thaw();
    case SIGNAL:
        return send_signal(payload);
    case CONTROL_KEPT:
        reply_value = kept_control(payload);
        return true;
    case FREEZE_DISK:
        return disk_freeze();
    case RENEW_KEYS:
        return disk_renew_keys(read_text(payload));
    case PREPARE:
        return spawn_prepare(payload);
    case SYNC:
        return later_if_shared(sync_all);
    case MOUNT:
        return mounts_add(payload);
    case LOAD_MODULE:
        return boot_load_module(payload);
    case REPLACE_HOST_KEYS:
        return inherited_replace_keys(payload);
    case SET_SYSCTLS:
        return later(set_sysctls, payload);
    case EXPOSE:
        return later(mounts_expose, payload);
    case TRUST:
        return trust_install(payload);
    case FORGET:
        channels_start_epoch();
        shares_wipe();
        return true;
    case BOOT_SYSTEM:
        return system_boot();
    default:
        errno = 0;
        return fail("this VM's agent is too old for request %d", type);
    }
}

static void note_outcome(uint64_t id, bool succeeded) {
    struct outcome *outcome = &outcomes[id % COUNT(outcomes)];
    free(outcome->failure);
    *outcome = (struct outcome){id, reply_value, succeeded ? NULL : strdup(last_failure())};
    if (!succeeded && !outcome->failure) die("allocate");
}

static struct outcome outcome_of(uint64_t id) {
    struct outcome noted = outcomes[id % COUNT(outcomes)];
    return noted.request == id ? noted : (struct outcome){id, 0, "the outcome of the request is no longer known"};
}

static void reply(uint64_t id) {
    struct outcome outcome = outcome_of(id);
    const char *message = outcome.failure ?: "";
    enum later_state deferred = later_state(id, &message);
    if (deferred == STILL_RUNNING) return;
    frame_begin(REPLY, id, 5 + strlen(message) + 1 + phases_bytes(&phases));
    put_u8(deferred == NOT_DEFERRED ? outcome.failure != NULL : deferred == FAILED);
    put_u32(outcome.value);
    put_bytes(message, strlen(message) + 1);
    phases_put(&phases);
    frame_end();
}

/* Each of these lets the workload run, or changes its limit. */
static bool may_need_memory_after(enum frame_type type) {
    return type == MOUNT_IMAGE || type == RESTORE || type == RENEW || type == THAW || type == SET_SYSCTLS;
}

static void answer(enum frame_type type, uint64_t id, struct reader *payload) {
    if (id > last_request) {
        last_request = id;
        reply_value = 0;
        phases_begin();
        later_begin(id);
        note_outcome(id, perform(type, payload));
        if (in_sandbox && may_need_memory_after(type)) oom_check_soon();
    }
    reply(id);
}

static void greet(uint64_t nonce, struct reader *payload) {
    uint64_t host_session = read_u64(payload);
    if (host_session != session) {
        last_request = 0;
        later_forget();
        kept_unfollow_all();
    }
    session = host_session;
    link_discard_unsent();
    shares_detach();
    channels_greet(nonce);
}

static void handle(enum frame_type type, uint64_t id, struct reader *payload) {
    if (type == HELLO) {
        greet(id, payload);
    } else if (type == DESCRIBE_KEPT) {
        kept_describe(id, payload);
    } else if (type < OPEN || type >= REPLACE_HOST_KEYS) {
        answer(type, id, payload);
    } else if (type >= SHARE_ATTACH) {
        share_handle(type, id, payload);
    } else {
        channel_handle(type, id, payload);
    }
}

static void watch_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int descriptor = signalfd(-1, &all, SFD_CLOEXEC);
    if (descriptor < 0) die("watch signals");
    watch(&signals, descriptor);
}

static bool take_signal(void) {
    struct signalfd_siginfo signal;
    if (!signals.readable || read(signals.descriptor, &signal, sizeof signal) <= 0) return signals.readable = false;
    /* BusyBox's reboot, halt and poweroff ask init with these. */
    if (signal.ssi_signo == SIGTERM || signal.ssi_signo == SIGUSR1 || signal.ssi_signo == SIGUSR2) {
        channels_shut_down(signal.ssi_signo == SIGTERM);
    }
    if (signal.ssi_signo == SIGIO) thrashing_suspect();
    if (signal.ssi_signo == SIGALRM) (in_sandbox ? oom_check : thrashing_check)();
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        uint64_t finished = later_process_ended(pid, status);
        if (finished) reply(finished);
        if (pid == system_pid()) channels_shut_down(WIFSIGNALED(status) && WTERMSIG(status) == SIGHUP);
        channels_process_ended(pid, status);
    }
    return true;
}

int main(int count, char **arguments) {
    if (count > 0 && strcmp(arguments[0], REHEARSAL_NAME) == 0) return 0;
    if (count > 1 && strcmp(arguments[0], STANDBY_PROGRAM) == 0) {
        added_capabilities = strtoull(arguments[1], NULL, 16);
        spawn_stand_by(STANDBY_SOCKET);
    }
    if (count > 0 && strcmp(arguments[0], MODPROBE) == 0) system_modprobe(arguments);
    if (getpid() != 1) {
        errno = EPERM;
        die("runs only as a guest's first process");
    }
    boot();
#ifdef __x86_64__
    const char *mailbox = getenv("ramet_mailbox");
    if (mailbox) conduct(mailbox);
#endif
    events_init();
    watch_signals();
    identity_init();
    launch_init();
    workload_init();
    if (!in_sandbox) thrashing_init();
    link_open();
    for (;;) {
        bool moved = link_receive(handle);
        moved |= take_signal();
        moved |= shares_pump();
        moved |= channels_pump();
        moved |= link_flush();
        if (!moved) moved = shares_await_answer(handle);
        if (!events_collect(moved ? 0 : link_has_postponed() ? POSTPONE_MILLIS : -1) && !moved) link_hurry();
    }
}
