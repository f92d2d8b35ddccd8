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

/* Whether to hear that it can be written. A busy descriptor says so after every write, which costs a wake-up. */
void watch_output(struct watched *watched, bool wanted);

/* Closes the descriptor, if there is one. */
void unwatch(struct watched *watched);

/* Waits for that long, or for ever if it is -1. Returns whether anything happened. */
bool events_collect(int millis);
