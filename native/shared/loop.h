/* A process's one event loop. It takes one event at a time, so a handler may free any other. */
#pragma once

#include <stdint.h>
#include <sys/epoll.h>

struct handler {
    void (*ready)(struct handler *self);
};

/* Watches a descriptor until it is closed. Called again, it changes the events, and reports those that are pending. */
void loop_watch(int descriptor, struct handler *handler, uint32_t events);
void loop_unwatch(int descriptor);
/* Waits for one event, and handles it. */
void loop_step(void);
_Noreturn void loop_run(void);
