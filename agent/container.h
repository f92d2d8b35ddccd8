/* The container's root: the image under a writable layer, with the file systems that a runtime provides. */
#pragma once

#include <stdbool.h>

#include "wire.h"

/* In the agent: mounts the writable drive. That is the same for every image, so a snapshot for all can hold it. */
bool container_mount_disk(const char *device);

/* After that: mounts the drives of the image's tiers, and the overlay of those and the disk at /container. */
bool container_mount_image(struct reader *payload);
/* The same for devices by name, bottom first. The list ends with NULL. */
bool container_stack_image(const char *const *tiers);

/* In a child of the agent: has /image show all of the tiers, where it has only the lowest. */
bool container_show_image(void);

#define CONTAINER_ROOT "/container"

/* In the container's first process, already in new namespaces: makes the folder the root and fills it. */
bool container_create(const char *root, bool privileged);

/* In a child of the agent: joins a container that Podman has made, and gives it the agent's terminals and identity. */
bool container_adopt(int pidfd);

/* Makes the target if it is missing. */
bool mount_at(const char *source, const char *target, const char *type, unsigned long flags, const char *options);

/* A detached copy of a mount, which can be attached after the root has changed and the image's links resolve. */
int container_detach(const char *path);
bool container_attach(int detached, const char *target);
bool container_attach_file(int detached, const char *target);
