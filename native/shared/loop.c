#include "loop.h"

#include <stddef.h>

static int queue = -1;

void loop_watch(int descriptor, struct handler *handler, uint32_t events) {
    if (queue < 0) queue = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = events, .data.ptr = handler};
    if (epoll_ctl(queue, EPOLL_CTL_ADD, descriptor, &event) < 0) epoll_ctl(queue, EPOLL_CTL_MOD, descriptor, &event);
}

void loop_unwatch(int descriptor) { epoll_ctl(queue, EPOLL_CTL_DEL, descriptor, NULL); }

void loop_step(void) {
    struct epoll_event event;
    if (epoll_wait(queue, &event, 1, -1) != 1) return;
    struct handler *handler = event.data.ptr;
    handler->ready(handler);
}

void loop_run(void) {
    for (;;) loop_step();
}
