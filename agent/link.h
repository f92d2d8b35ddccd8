/* Frames over the byte stream to the host. */
#pragma once

#include "protocol.h"
#include "wire.h"

typedef void frame_handler(enum frame_type type, uint64_t id, struct reader *payload);

void link_open(void);

/* Each returns whether there may be more to do at once. */
bool link_receive(frame_handler *handle);
bool link_flush(void);

/* Receives without waiting to be told that there is something. */
void link_poll(frame_handler *handle);

/* The frame just queued may wait for the next, or for link_hurry. Each write costs an interrupt. */
void link_postpone(void);
bool link_has_postponed(void);
void link_hurry(void);

/* Whether enough is queued that more output should wait. */
bool link_congested(void);

/* Drops what was queued for a host that is gone. */
void link_discard_unsent(void);

/* Zeroes what the buffers still hold of frames that are done with, such as a command's variables and streams. A
 * frame's handler must not call it, since the frames after that one would be zeroed too. */
void link_wipe(void);

/* Queues a frame: begin, then exactly `length` bytes of fields, then end. */
void frame_begin(enum frame_type type, uint64_t id, size_t length);
void put_u8(uint8_t value);
void put_u32(uint32_t value);
void put_u64(uint64_t value);
void put_bytes(const void *bytes, size_t count);
/* Quicker for a frame's last field, if that is large. */
void put_bulk(const void *bytes, size_t count);
void frame_end(void);
