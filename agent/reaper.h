/*
 * The parent of one command in the container, and the subreaper of all that it starts. Without it the kernel would hand
 * the command's orphans to the workload, and PostgreSQL, for one, takes the death of an unknown child for a crash.
 */
#pragma once

#include <sys/types.h>

#include "launch.h"

#define REAPER_NAME "ramet-reaper"

/* What a reaper tells the agent: once as its command starts, and once when that has ended. */
struct reaper_report {
    pid_t command; /* as the agent knows it */
    pid_t inner_pid;
    bool ended;
    int wait_status;
};

/* The first end is the agent's. */
bool reaper_socket(int ends[2]);

/* In a new process of the container's PID namespace. It starts the command, and lasts as long as any descendant. */
_Noreturn void reaper_run(struct launch *launch, int report, int socket);

/* Returns false if no report is waiting. */
bool reaper_read(int socket, struct reaper_report *report);

/* Has the reaper kill what is left of its command. */
void reaper_sweep(pid_t reaper);
