#pragma once

#include <netinet/in.h>

#include "wire.h"

/* Once, at boot. */
bool network_init(void);

/* Linux takes up to a second after boot to mark an interface as running. A snapshot from before would leave that to
 * each clone. */
void network_settle(void);

/* Changes only what differs from the last plan, which for most clones is nothing. */
bool network_apply(struct reader *payload);

/* Whether an interface has it now. An IPv4 address is given in its mapped form. */
bool network_has_address(const struct in6_addr *address);
