/* Requests that may wait for a shared folder. A child carries them out, since only the agent can relay what it waits
 * for. */
#pragma once

#include <sys/types.h>

#include "wire.h"

/* The request's outcome is that of the work, which must change nothing in the agent's memory. */
bool later(bool (*work)(struct reader *payload), struct reader *payload);

/* Any work begun from now on belongs to this request. */
void later_begin(uint64_t request);

enum later_state { NOT_DEFERRED, STILL_RUNNING, SUCCEEDED, FAILED };
enum later_state later_state(uint64_t request, const char **failure);

/* Returns the request that this process has finished, or 0. */
uint64_t later_process_ended(pid_t pid, int wait_status);

/* A new host numbers its requests afresh. */
void later_forget(void);
