#pragma once

#include "wire.h"

/* Once, at boot. */
bool network_init(void);

/* Linux takes up to a second after boot to mark a card as running. A snapshot from before would leave that to each
 * clone. */
void network_settle(void);

/* Changes only what differs from the last plan, which for most clones is nothing. */
bool network_apply(struct reader *payload);
