/* Relays a FUSE mount to the host. A request is held until it is answered, and repeated to each new connection. */
#pragma once

#include "protocol.h"
#include "wire.h"

bool share_mount(uint64_t id, const char *path, unsigned mount_flags);
void share_handle(enum frame_type type, uint64_t id, struct reader *payload);

/* Moves what can be moved without blocking, and returns whether anything was. */
bool shares_pump(void);

/* A new host connection: every share falls silent until it is attached. */
void shares_detach(void);
