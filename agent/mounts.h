/* Shared folders and disks. Each is mounted under /run/mounts, and from there in the container, which must exist. */
#pragma once

#include "wire.h"

bool mounts_add(struct reader *payload);

/* Whether a process may be waiting for something that the agent relays. */
bool mounts_need_the_agent(void);

/* In a child of the agent: shows the container a file, folder or device node of the guest. */
bool mounts_expose(struct reader *payload);
