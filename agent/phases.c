#include "phases.h"

#include <string.h>

#include "link.h"
#include "util.h"

struct phases phases;

void phases_begin(void) {
    phases.count = 0;
    phases.last = monotonic_nanos();
}

bool phase_end(struct phases *of, const char *name) {
    if (!of->last || of->count >= MAX_PHASES) return true;
    uint64_t began = of->last;
    of->last = monotonic_nanos();
    of->ended[of->count].microseconds = (of->last - began) / 1000;
    strncpy(of->ended[of->count++].name, name, PHASE_NAME_BYTES - 1);
    return true;
}

uint32_t phases_bytes(const struct phases *of) { return of->count * sizeof *of->ended; }

void phases_put(const struct phases *of) { put_bytes(of->ended, phases_bytes(of)); }
