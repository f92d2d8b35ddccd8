/* Relays a FUSE mount to the host. A request is held until it is answered, and repeated to each new connection. */
#pragma once

#include "link.h"
#include "wire.h"

bool share_mount(uint64_t id, const char *path, unsigned mount_flags);
void share_handle(enum frame_type type, uint64_t id, struct reader *payload);

/* Moves what can be moved without blocking, and returns whether anything was. */
bool shares_pump(void);

/*
 * Spins for the answer that a process has just begun to wait for, unless the host has lately been slow. Sleeping costs
 * two more switches of address space, and an idle processor's wake-up. Returns whether there was such a request.
 */
bool shares_await_answer(frame_handler *handle);

/* Lets go of what is left of answered requests, such as the bytes last written to a file. */
void shares_wipe(void);

/* A new host connection: every share falls silent until it is attached. */
void shares_detach(void);
