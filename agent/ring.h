/* One window of a stream: the bytes from offset `start` up to offset `end`. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "protocol.h"

struct ring {
    uint64_t start, end;
    uint64_t origin; /* the offset stored at bytes[0] */
    uint8_t *bytes;
};

struct span {
    uint8_t *bytes;
    size_t length;
};

static inline struct span ring_span(const struct ring *ring, uint64_t from, uint64_t to) {
    size_t index = (from - ring->origin) % WINDOW_BYTES;
    size_t length = to - from;
    return (struct span){ring->bytes + index, length < WINDOW_BYTES - index ? length : WINDOW_BYTES - index};
}

/* The contiguous held bytes from this offset on. */
static inline struct span ring_held(const struct ring *ring, uint64_t from) { return ring_span(ring, from, ring->end); }

/* The contiguous room after the held bytes. */
static inline struct span ring_room(const struct ring *ring) {
    return ring_span(ring, ring->end, ring->start + WINDOW_BYTES);
}

/* What is released is wiped, so that no snapshot holds it. */
static inline void ring_release(struct ring *ring, uint64_t upto) {
    while (upto > ring->start && upto <= ring->end) {
        struct span released = ring_span(ring, ring->start, upto);
        memset(released.bytes, 0, released.length);
        ring->start += released.length;
    }
    /* Starting over when empty keeps a quiet stream within its first page. */
    if (ring->start == ring->end) ring->origin = ring->start;
}

static inline void ring_reset(struct ring *ring, uint64_t offset) {
    ring_release(ring, ring->end);
    ring->start = ring->end = ring->origin = offset;
}
