/* What generators.c and the code for each kind of generator know of each other. */
#pragma once

#include "inspect.h"

/* It writes only where the match is certain. Its functions return false for a failure, not for a miss. */
struct recogniser {
    /* Whether this process can hold such a generator. NULL if any can. */
    bool (*begin)(struct process *process);
    /* Called for all the static pages first, and then for the rest. It must be quick where there is nothing to find. */
    bool (*look)(struct process *process, const struct page *page);
    /* May be NULL. */
    bool (*end)(struct process *process);
};

extern const struct recogniser openssl_generators, bsd_generators, jvm_generators, node_generators, go_generators,
    redis_generators;

/* Has each clone overwrite these bytes with random ones of its own. */
bool refill_in_clones(const struct process *process, uint64_t address, uint32_t length);

/* Small numbers, negative ones and pointers do not. One random word in 32,768 does not either. */
static inline bool looks_random(uint64_t word) { return word >> 48 != 0 && word >> 48 != 0xFFFF; }
