/* Acts out, for a sandbox's file watchers, what its gofer reports: see native/shared/pretence.h. */
#pragma once

#include <stdbool.h>

/* The reports arrive on what the sentry gives the agent as its standard error. */
void host_changes_init(void);
/* Has a child follow the reports from now on, if this mount's source is one that the host can change. */
bool host_changes_follow(const char *source);
