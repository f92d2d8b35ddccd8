/*
 * Reads the plan from the arguments. Lists are counted, so no value needs quoting:
 *
 *   vmm|restart|helper|helper-inside  COUNT ARGUMENT...  COUNT VARIABLE...
 *   guard       the helper before it enforces a policy
 *   companion  COUNT ARGUMENT...  COUNT VARIABLE...  PAIRS SOCKET    a helper that is joined to the VMM by socket pairs
 *   lock-shared|lock-exclusive PATH
 *   file PATH | host-network | pages SECONDS | spare | low-priority | traces
 *   socket NAME | sysctl PATH VALUE | tap NAME MAC ADDRESS PREFIX MTU | tap-by-name | last-words TEXT
 *   jail | read|write|device PATH | user ID | cgroup PATH | processor NUMBER | pin-memory
 *   layered COUNT FILE...    in a jail: a disk's layers, which the VMM is to see as one raw file
 *   rehearse    tries the confinement, in the foreground and with no VMM, and exits with 0 if the host allows it
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>

#include "keeper.h"

static char **rest;

static _Noreturn void malformed(void) {
    errno = EINVAL;
    die("read the plan");
}

static char *next(void) {
    if (!*rest) malformed();
    return *rest++;
}

static char **next_list(void) {
    int count = atoi(next());
    char **first = rest;
    for (int i = 0; i < count; i++) next();
    char **list = count < 0 ? NULL : calloc(count + 1, sizeof *list);
    if (!list) malformed();
    return memcpy(list, first, count * sizeof *list);
}

static struct program next_program(bool in_namespace) {
    struct program program = {.arguments = next_list(), .in_namespace = in_namespace};
    program.environment = next_list();
    if (!program.arguments[0]) malformed();
    return program;
}

static void add_grant(struct plan *plan, int access) {
    plan->grants = realloc(plan->grants, (plan->grant_count + 1) * sizeof *plan->grants);
    if (!plan->grants) die("allocate");
    plan->grants[plan->grant_count++] = (struct grant){access, next()};
}

static void add_lock(struct plan *plan, int operation) {
    const char *path = next();
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || flock(file, operation | LOCK_NB) < 0)
        die(file < 0 ? path : "lock a disk that another VM has just taken");
    plan->locks[plan->lock_count++] = out_of_the_way(file);
}

static void add_companion(struct plan *plan) {
    plan->helpers[plan->helper_count] = next_program(false);
    plan->helpers[plan->helper_count++].companion = true;
    int count = atoi(next()), ends[2];
    if (count < 0 || count > MAX_PAIRS || plan->pair_count) malformed();
    for (; plan->pair_count < count; plan->pair_count++) {
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) die("make a socket");
        plan->vmm_ends[plan->pair_count] = out_of_the_way(ends[0]);
        plan->companion_ends[plan->pair_count] = out_of_the_way(ends[1]);
    }
    plan->companion_ends[count] = out_of_the_way(listen_at(next()));
}

static void parse_confinement(const char *word, struct plan *plan) {
    if (strcmp(word, "jail") == 0) {
        plan->jailed = true;
    } else if (strcmp(word, "read") == 0) {
        add_grant(plan, READ);
    } else if (strcmp(word, "write") == 0) {
        add_grant(plan, WRITE);
    } else if (strcmp(word, "device") == 0) {
        add_grant(plan, DEVICE);
    } else if (strcmp(word, "layered") == 0 && plan->disk_count < MAX_DISKS) {
        struct layered_disk *disk = &plan->disks[plan->disk_count++];
        for (disk->files = next_list(); disk->files[disk->count];) disk->count++;
        if (disk->count == 1 || disk->count > MAX_LAYERS) malformed();
    } else if (strcmp(word, "user") == 0) {
        plan->user = strtoul(next(), NULL, 10);
    } else if (strcmp(word, "cgroup") == 0) {
        if ((plan->cgroup = open(next(), O_PATH | O_CLOEXEC)) < 0) die("open the VM's cgroup");
    } else if (strcmp(word, "processor") == 0) {
        size_t number = atoi(next());
        CPU_SET(number, &plan->processors);
    } else if (strcmp(word, "traces") == 0) {
        plan->traces = true;
    } else if (strcmp(word, "pin-memory") == 0) {
        plan->pins_memory = true;
    } else if (strcmp(word, "rehearse") == 0) {
        plan->rehearsal = true;
    } else {
        malformed();
    }
}

void plan_parse(char **arguments, struct plan *plan) {
    plan->cgroup = -1;
    for (rest = arguments; *rest;) {
        const char *word = next();
        bool inside = strcmp(word, "helper-inside") == 0;
        if (strcmp(word, "vmm") == 0) {
            plan->vmm = next_program(true);
        } else if (strcmp(word, "restart") == 0) {
            plan->restart = next_program(false);
        } else if ((inside || strcmp(word, "helper") == 0) && plan->helper_count < MAX_HELPERS) {
            plan->helpers[plan->helper_count++] = next_program(inside);
        } else if (strcmp(word, "companion") == 0 && plan->helper_count < MAX_HELPERS) {
            add_companion(plan);
        } else if (strcmp(word, "socket") == 0 && plan->socket_count < MAX_SOCKETS) {
            plan->sockets[plan->socket_count++] = next();
        } else if (strcmp(word, "sysctl") == 0 && plan->sysctl_count < MAX_SYSCTLS) {
            plan->sysctls[plan->sysctl_count][0] = next();
            plan->sysctls[plan->sysctl_count++][1] = next();
        } else if (strcmp(word, "guard") == 0 && plan->helper_count > 0) {
            plan->helpers[plan->helper_count - 1].guard = true;
        } else if (strcmp(word, "tap") == 0 && plan->tap_count < MAX_TAPS) {
            struct tap *tap = &plan->taps[plan->tap_count++];
            tap->name = next();
            tap->mac = next();
            tap->address = next();
            tap->prefix = atoi(next());
            tap->mtu = atoi(next());
        } else if (strcmp(word, "host-network") == 0) {
            plan->host_network = true;
        } else if (strcmp(word, "file") == 0 && plan->file_count < MAX_FILES) {
            plan->files[plan->file_count++] = next();
        } else if (strncmp(word, "lock-", 5) == 0 && plan->lock_count < MAX_LOCKS) {
            add_lock(plan, strcmp(word, "lock-shared") == 0 ? LOCK_SH : LOCK_EX);
        } else if (strcmp(word, "pages") == 0) {
            plan->page_wait_seconds = atoi(next());
        } else if (strcmp(word, "spare") == 0) {
            plan->spare = true;
        } else if (strcmp(word, "low-priority") == 0) {
            plan->low_priority = true;
        } else if (strcmp(word, "tap-by-name") == 0) {
            plan->taps_by_name = true;
        } else if (strcmp(word, "last-words") == 0 && plan->last_words_count < MAX_LAST_WORDS) {
            plan->last_words[plan->last_words_count++] = next();
        } else {
            parse_confinement(word, plan);
        }
    }
    if (!plan->rehearsal && (!plan->vmm.arguments || !plan->restart.arguments)) malformed();
}
