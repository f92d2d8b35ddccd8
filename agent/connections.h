/* The workload's TCP connections whose other end stays behind with the source. A clone would wait on them for ever. */
#pragma once

#include "wire.h"

/* Before a snapshot of the frozen workload, so that a clone need not look. The agent then holds those sockets open. */
bool connections_find(void);

/* Reads the IPv4 addresses of the VMs that are restored together with this one. */
bool connections_keep(struct reader *payload);

/* In a clone that has its new addresses. Whoever uses one of them next gets ECONNRESET. */
void connections_reset(void);

/* Lets go of the sockets. */
void connections_forget(void);
