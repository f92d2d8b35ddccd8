/* Ports of the guest's loopback that lead to the gateway, and from there to the host's. */
#pragma once

#include <netinet/in.h>

#include "wire.h"

/* Reads a count and that many ports, which replace the earlier ones. */
bool localhost_forward(struct in_addr gateway, struct reader *payload);

bool localhost_forwards(uint16_t port);
