/* Every process but the agent lives in one cgroup, so that all of them freeze together. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

void workload_init(void);
int workload_cgroup(void);

/* Opens the cgroup that a process is in just now. */
int workload_cgroup_of(pid_t pid);

/* Visits each of its processes, and stops at the first for which that fails. */
bool workload_each_process(bool (*visit)(pid_t pid));

bool workload_freeze(void);
/* Returns once every process stands still; on failure they all run on. */
bool workload_await_frozen(void);
bool workload_thaw(void);

/* Whether a signal would reach the container's first process, which the kernel shields from unhandled ones. */
bool workload_would_notice(pid_t pid, int signal);
