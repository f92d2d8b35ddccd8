/* Lets a published port reach a service that listens only on 127.0.0.1. */
#pragma once

#include <netinet/in.h>

#include "wire.h"

/* Reads a count and that many ports of eth0's address, with 65536 added for UDP. They replace the earlier ones. */
void loopback_publish(struct in_addr address, struct reader *payload);
