/* Edge-triggered readiness: an event sets a flag, and its owner clears the flag when an operation would block. */
#pragma once

#include <stdbool.h>

struct watched {
    int descriptor;
    bool readable, writable;
};

void events_init(void);

/* Makes the descriptor non-blocking and watches it. `watched` must not move until unwatch. */
void watch(struct watched *watched, int descriptor);

/* Closes the descriptor, if there is one. */
void unwatch(struct watched *watched);

void events_collect(bool block);
