#include "phases.h"

#include <string.h>
#include <time.h>

#include "link.h"

struct phases phases;

static uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

void phases_begin(void) {
    phases.count = 0;
    phases.last = now();
}

bool phase_end(struct phases *of, const char *name) {
    if (!of->last || of->count >= MAX_PHASES) return true;
    uint64_t began = of->last;
    of->last = now();
    of->ended[of->count].microseconds = of->last - began;
    strncpy(of->ended[of->count++].name, name, PHASE_NAME_BYTES - 1);
    return true;
}

uint32_t phases_bytes(const struct phases *of) { return of->count * sizeof *of->ended; }

void phases_put(const struct phases *of) { put_bytes(of->ended, phases_bytes(of)); }
