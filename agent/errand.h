/* A child that does one kind of blocking work for a share, message by message, in order. */
#pragma once

#include "events.h"
#include "wire.h"

struct errand {
    struct watched socket;
    struct queued *first, *last;
    unsigned waiting;
};

typedef void errand_work(int device, const char *mount, struct reader *message);

bool errand_start(struct errand *errand, errand_work *work, int device, const char *mount);
void errand_send(struct errand *errand, const struct reader *message);
bool errand_pump(struct errand *errand);
