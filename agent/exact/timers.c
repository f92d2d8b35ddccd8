/* Timers of the event loop, in nanoseconds of the monotonic clock. */
#include <sys/timerfd.h>
#include <unistd.h>

#include "exact.h"

enum { SECOND = 1000000000 };

static void expire(struct handler *self) {
    struct timer *timer = (struct timer *)self;
    if (read(timer->descriptor, &(uint64_t){0}, sizeof(uint64_t)) < 0) return;
    timer->at = 0;
    timer->rings();
}

void timer_set(struct timer *timer, uint64_t at) {
    if (at == timer->at) return;
    if (!timer->handler.ready) {
        timer->handler.ready = expire;
        if ((timer->descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0) die("make a timer");
        loop_watch(timer->descriptor, &timer->handler, EPOLLIN);
    }
    timer->at = at;
    timerfd_settime(timer->descriptor, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = {at / SECOND, at % SECOND}},
                    NULL);
}
