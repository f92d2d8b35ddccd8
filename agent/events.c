#include "events.h"

#include <fcntl.h>
#include <sys/epoll.h>

#include "util.h"

static int epoll;

void events_init(void) {
    epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0) die("create the event queue");
}

void watch(struct watched *watched, int descriptor) {
    *watched = (struct watched){.descriptor = descriptor};
    if (descriptor < 0) return;
    struct epoll_event event = {.events = EPOLLIN | EPOLLOUT | EPOLLET, .data.ptr = watched};
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    if (epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event) < 0) die("watch a descriptor");
}

void watch_output(struct watched *watched, bool wanted) {
    struct epoll_event event = {.events = EPOLLIN | (wanted ? EPOLLOUT : 0) | EPOLLET, .data.ptr = watched};
    epoll_ctl(epoll, EPOLL_CTL_MOD, watched->descriptor, &event);
}

void unwatch(struct watched *watched) {
    /* Closing is not enough: a child that has not reached exec yet may share the open file. */
    if (watched->descriptor >= 0) epoll_ctl(epoll, EPOLL_CTL_DEL, watched->descriptor, NULL);
    close_descriptor(&watched->descriptor);
    watched->readable = watched->writable = false;
}

bool events_collect(int millis) {
    struct epoll_event events[64];
    int count = epoll_wait(epoll, events, COUNT(events), millis);
    for (int i = 0; i < count; i++) {
        struct watched *watched = events[i].data.ptr;
        watched->readable |= events[i].events & (EPOLLIN | EPOLLHUP | EPOLLERR);
        watched->writable |= events[i].events & (EPOLLOUT | EPOLLHUP | EPOLLERR);
    }
    return count > 0;
}
