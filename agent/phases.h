/* How long the steps of a request or of a command's start took, for the host's trace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_PHASES = 8, PHASE_NAME_BYTES = 28 };

struct phases {
    uint64_t last; /* when the latest one ended */
    uint32_t count;
    struct {
        uint32_t microseconds;
        char name[PHASE_NAME_BYTES];
    } ended[MAX_PHASES];
};

/* Those of what this process is doing now. A child carries on with its copy. */
extern struct phases phases;

void phases_begin(void);

/* Does nothing unless they have begun. Returns true, so that it can stand between two steps. */
bool phase_end(struct phases *of, const char *name);

/* As a frame holds them, after its other fields. */
uint32_t phases_bytes(const struct phases *of);
void phases_put(const struct phases *of);
