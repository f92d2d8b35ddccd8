/* The container's root: the image under a writable layer, with the file systems that a runtime provides. */
#pragma once

#include <stdbool.h>

/* In the agent: mounts the two drives and their overlay at /container. */
bool container_mount_root(void);

/* In the container's first process, already in new namespaces: makes /container the root and fills it. */
bool container_create(bool privileged);
