/* The container's root: the image under a writable layer, with the file systems that a runtime provides. */
#pragma once

#include <stdbool.h>

/* In the agent: mounts the writable drive. That is the same for every image, so a snapshot for all can hold it. */
bool container_mount_disk(void);

/* After that: mounts the image's drive, and the overlay of both at /container. */
bool container_mount_image(void);

/* In the container's first process, already in new namespaces: makes /container the root and fills it. */
bool container_create(bool privileged);
