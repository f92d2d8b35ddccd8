#pragma once

#include "wire.h"

/* Once, at boot. */
bool network_init(void);

/* Changes only what differs from the last plan, which for most clones is nothing. */
bool network_apply(struct reader *payload);
