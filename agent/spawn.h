/* Starts what an OPEN frame asks for. */
#pragma once

#include <sys/types.h>

#include "protocol.h"
#include "wire.h"

/* The agent's ends. A descriptor that does not apply is -1. */
struct spawned {
    enum channel_kind kind;
    unsigned flags;
    pid_t pid;
    int streams[3];
    int terminal_peer; /* held open, so that the terminal outlives a process that closes it */
    int report; /* yields phases if they are traced, then one start_failure, or end of file once the command runs */
};

struct start_failure {
    uint32_t status;
    char message[1024];
};

/* Makes the container ahead of its command. If that fails, the command makes one itself, and reports why it cannot. */
void spawn_prepare(void);

bool spawn(struct reader *payload, struct spawned *spawned);
