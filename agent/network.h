#pragma once

#include "wire.h"

/* Brings up loopback and, if the payload gives an address, eth0 with its default route. */
bool network_configure(struct reader *payload);
