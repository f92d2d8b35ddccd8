/* Shared folders and disks. Each is mounted under /run/mounts, and from there in the container, which must exist. */
#pragma once

#include "wire.h"

bool mounts_add(struct reader *payload);

struct mount_plan {
    uint32_t id;
    unsigned flags;
    char *type, *source, *options, *target, *user, *subpath;
    bool no_exec;
    bool is_in_guest; /* it is mounted at its path already */
    char path[32];
    int disk, detached;
};

/* The steps of that, in order. The last two run in the container's mount namespace, and the others before. */
bool mount_read(struct reader *payload, struct mount_plan *plan);
bool mount_make_place(struct mount_plan *plan);
bool mount_detach(struct mount_plan *plan);
bool mount_attach(struct mount_plan *plan);
bool mount_seal_root(const char *working_directory);

/* Whether a process may be waiting for something that the agent relays. */
bool mounts_need_the_agent(void);

/* In a child of the agent: shows the container a file, folder or device node of the guest. */
bool mounts_expose(struct reader *payload);
