/* Starts what an OPEN frame asks for. */
#pragma once

#include <sys/types.h>

#include "launch.h"
#include "protocol.h"
#include "wire.h"

/* The agent's ends. A descriptor that does not apply is -1. */
struct spawned {
    enum channel_kind kind;
    unsigned flags;
    pid_t pid;  /* of the reaper, if there is one */
    int reaper; /* yields its reports */
    uint16_t listening_port;
    int streams[3];
    int terminal_peer; /* held open, so that the terminal outlives a process that closes it */
    int report; /* yields phases if they are traced, then one start_failure, or end of file once the command runs */
};

struct start_failure {
    uint32_t status;
    char message[1024];
};

/* Makes the container ahead of its command. */
bool spawn_prepare(struct reader *payload);

/* In the first process of such a container. */
_Noreturn void spawn_stand_by(int socket);

/* In a child of the agent: joins these namespaces of the container's first process. */
bool spawn_enter_container(int namespaces);
pid_t spawn_first_process(void);

/* Whom a signal for this child is meant for. Podman is only the way to the container's exit status. */
pid_t spawn_addressee(pid_t child);

bool spawn(struct reader *payload, struct spawned *spawned);

/* Forks as fork(2) does. In the child it may change the launch, or refuse it on `report`. */
typedef pid_t forker(struct launch *launch, int report);

/* The same for another container than the VM's. */
bool spawn_by(struct reader *payload, struct spawned *spawned, forker *fork_process);
