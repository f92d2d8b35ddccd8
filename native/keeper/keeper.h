/*
 * The keeper stands beside one VM and outlives the daemon. It runs in the VM's folder, where every name is fixed:
 *
 *   keeper.sock  the daemon connects and reads "vmm PID", then "ready" once the helpers are; end of file means that
 *                everything has ended. It sends 'K' to kill the VM, and 'B' before it hangs up on purpose.
 *                A spare VM ends when the daemon hangs up, until 'T' says that it is taken. 'N' ends its low priority.
 *                A number and 'm', and then a number and 'l', give the keeper its duties as the daemon's stand-in.
 *                'H' starts the program that the file late-helper names, in the VM's namespaces: its words, each
 *                ending in a zero byte. The answer is "helped" once it has printed something or ended with status 0,
 *                and otherwise "unhelped".
 *   output.log   the workload's output, which the keeper writes only while no daemon is connected
 *   console.log  the VMM's standard output, which is the guest's console; the older part moves to console.log.1
 *   vmm.log      standard error of the VMM, the helpers and the keeper
 *   exit         how the VMM ended: "status N" or "signal N"
 *   disks.sock   of a VM with a disk server: a connection has it flush every disk, and then reads "flushed"
 *   userns       a link to the VM's user namespace, for the helpers to join as they start; and so is netns
 */
#pragma once

#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    MAX_SOCKETS = 6,
    MAX_FILES = 8,
    MAX_DISKS = 13,
    MAX_LAYERS = 20,
    MAX_PAIRS = 4,
    MAX_LOCKS = 32,
    MAX_TAPS = 8,
    MAX_HELPERS = 24,
    MAX_SYSCTLS = 16,
    MAX_LAST_WORDS = 8
};
enum {
    FIRST_TAP_DESCRIPTOR = 3,
    FIRST_COMPANION_DESCRIPTOR = 3,
    FIRST_SOCKET_DESCRIPTOR = 11,
    ABOVE_FIXED_DESCRIPTORS = 32
};

struct program {
    char **arguments, **environment;
    bool in_namespace;
    /* A helper without which no packet may pass. */
    bool guard;
    /* The helper that holds the other ends of the VMM's socket pairs. The VM ends with it. */
    bool companion;
};

struct tap {
    const char *name, *mac, *address;
    int prefix, mtu;
};

struct grant {
    enum { READ, WRITE, DEVICE } access;
    const char *path;
};

/* Its files, bottom first. The VMM finds the whole disk under the name of the first. */
struct layered_disk {
    char **files;
    int count;
};

struct plan {
    struct program vmm, restart;
    struct program helpers[MAX_HELPERS];
    const char *sockets[MAX_SOCKETS];
    const char *sysctls[MAX_SYSCTLS][2];
    const char *last_words[MAX_LAST_WORDS];
    struct grant *grants;
    int helper_count, socket_count, sysctl_count, last_words_count, grant_count;
    struct layered_disk disks[MAX_DISKS];
    int disk_count;
    struct tap taps[MAX_TAPS];
    int tap_count;
    bool taps_by_name, host_network;
    /* Whether the VMM runs the guest's programs as processes of its own, which it traces. */
    bool traces;
    bool jailed, rehearsal, spare, low_priority, pins_memory;
    /* Whom a VMM that root starts becomes; zero if it stays who it is. */
    uid_t user;
    /* A descriptor of the folder, or -1. */
    int cgroup;
    cpu_set_t processors;
    /* Opened read-only, and inherited after the sockets. */
    const char *files[MAX_FILES];
    int file_count;
    /* Connected sockets, which the VMM inherits after the files. Its companion inherits theirs, and then a listener. */
    int vmm_ends[MAX_PAIRS], companion_ends[MAX_PAIRS + 1], pair_count;
    /* Descriptors that hold a flock for as long as the VM runs. */
    int locks[MAX_LOCKS], lock_count;
    /* How long a fault may wait for a page server; zero if the memory needs none. */
    int page_wait_seconds;
};

_Noreturn void die(const char *step);
int listen_at(const char *name);

void plan_parse(char **arguments, struct plan *plan);

/* As fork, with flags of clone(2), and into a cgroup unless that is -1. */
pid_t spawn(unsigned long flags, int cgroup);

/* For taps, and for a jail unless root builds it. */
bool namespace_needed(const struct plan *plan);
/* Makes the VM's user and network namespaces, which last as long as the keeper. */
void namespace_create(void);
/* Ends the process through which the links lead to them. */
void namespace_unpublish(void);
void namespace_join(bool user, bool network);
/* Inside them: makes the taps, and opens each at its descriptor unless the VMM does so by name. */
void namespace_set_up(const struct plan *plan);
/* Takes the taps down, for good. */
void namespace_cut(const struct plan *plan);
int out_of_the_way(int descriptor);

/* In new mount and PID namespaces: replaces the root with one that holds only what was granted. */
void jail_enter(const struct plan *plan);
void privileges_drop(const struct plan *plan);

/* While the jail is built. A disk with no files only tries whether the host allows the mount. */
void disk_server_mount(const struct layered_disk *layered, const char *target);
void disk_server_listen(void);
/* In the jail. */
void disk_server_start(const struct plan *plan);

/* For the keeper, and what it starts from now on. */
void priority_lower(const struct plan *plan);
void priority_restore(const struct plan *plan, pid_t vmm, const pid_t *helpers);

#define PAGE_SERVER_SAYS "page server: "
enum { VMM_LISTENER, FROM_VMM, SERVER_LISTENER, SERVER, FAULTS, PAGE_SLOTS };
enum pages_news { PAGES_QUIET, PAGES_SERVED, PAGES_WANTED, PAGES_FAILED };
void pages_listen(struct pollfd watched[PAGE_SLOTS]);
enum pages_news pages_attend(struct pollfd watched[PAGE_SLOTS], int log);

struct duties {
    unsigned mounts;         /* how many the VM has; any of them may be a shared folder */
    uint64_t log_file_bytes; /* where the log is rotated; zero if the keeper is not to stand in */
};

/* Standing in for the daemon. Those that return false have ended it, since the guest needs a real one. */
bool stand_in_begin(struct pollfd *link, struct duties duties);
bool stand_in_attend(void);
bool stand_in_retry(void);
/* Whether to call stand_in_retry after a pause. */
bool stand_in_must_retry(void);
void stand_in_end(void);

bool output_log_open(void);
void output_log_close(void);
/* How much of a stream has been logged. */
uint64_t output_log_offset(int stream);
bool output_log_append(int stream, const void *bytes, size_t count, uint64_t file_bytes);

/* Returns once the VMM's program runs, or its process has failed. */
pid_t start_vmm(const struct plan *plan, int console);
pid_t start_helper(const struct plan *plan, const struct program *helper, int output);
/* Returns the pid of one that has printed something, 0 for one that has ended well, and otherwise -1. */
pid_t start_late_helper(const struct plan *plan);
pid_t start_detached(const struct program *program);
