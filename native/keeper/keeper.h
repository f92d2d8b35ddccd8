/*
 * The keeper stands beside one VM and outlives the daemon. It runs in the VM's folder, where every name is fixed:
 *
 *   keeper.sock  the daemon connects and reads "vmm PID", then "ready" once the helpers are; end of file means that
 *                everything has ended. It sends 'K' to kill the VM, and 'B' before it hangs up on purpose.
 *   console.log  the VMM's standard output, which is the guest's console; the older part moves to console.log.1
 *   vmm.log      standard error of the VMM, the helpers and the keeper
 *   exit         how the VMM ended: "status N" or "signal N"
 *   userns, netns  links to the VMM's namespaces, for the helpers to join
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_SOCKETS = 6, MAX_HELPERS = 8, MAX_SYSCTLS = 16, TAP_DESCRIPTOR = 3, FIRST_SOCKET_DESCRIPTOR = 4 };

struct program {
    char **arguments, **environment;
    bool in_namespace;
};

struct tap {
    const char *name, *mac, *address;
    int prefix, mtu;
};

struct plan {
    struct program vmm, restart;
    struct program helpers[MAX_HELPERS];
    const char *sockets[MAX_SOCKETS];
    const char *sysctls[MAX_SYSCTLS][2];
    int helper_count, socket_count, sysctl_count;
    struct tap tap;
};

_Noreturn void die(const char *step);
int listen_at(const char *name);

void plan_parse(char **arguments, struct plan *plan);

/* In the VMM's process: moves into new namespaces and returns the tap's descriptor. */
int namespace_create(const struct plan *plan);
void namespace_join(void);

/* Returns once the VMM's namespaces exist. */
pid_t start_vmm(const struct plan *plan, int console);
pid_t start_helper(const struct program *helper, int output);
void start_detached(const struct program *program);
