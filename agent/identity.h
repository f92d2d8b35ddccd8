/* What makes a VM itself: its clock, randomness, names and ids. Set at boot, and again in every clone. */
#pragma once

#include "wire.h"

enum { IDENTITY_FILES = 5 };

/* Files that are mounted over the container's, and rewritten in place. What the workload has changed in them stays. */
extern const struct identity_file {
    const char *source, *target;
} identity_files[IDENTITY_FILES];

void identity_init(void);
bool identity_set_clock(struct reader *payload);
bool identity_apply(struct reader *payload);
/* Gives the kernel's generator 64 bytes, and has it take a new key. */
bool identity_reseed(const void *seed);
