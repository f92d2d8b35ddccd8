/* A child that does one kind of blocking work for a share, message by message, in order. */
#pragma once

#include "events.h"
#include "wire.h"

struct worker {
    struct watched socket;
    struct queued *first, *last;
    unsigned waiting;
};

typedef void worker_task(int device, const char *mount, struct reader *message);

bool worker_start(struct worker *worker, worker_task *work, int device, const char *mount);
void worker_send(struct worker *worker, const struct reader *message);
bool worker_pump(struct worker *worker);
