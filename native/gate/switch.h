/* What the parts of an interface's port on a named network share. */
#pragma once

#include <linux/if_ether.h>
#include <linux/virtio_net.h>
#include <stdbool.h>
#include <stddef.h>

/* The header before each frame carries what a VMM has left to the kernel: checksums, and cutting into segments. */
enum { OFFLOAD_BYTES = sizeof(struct virtio_net_hdr), SHORTEST_FRAME = OFFLOAD_BYTES + ETH_HLEN };

void to_guest(const void *frame, size_t length);
/* To the member whose hardware address is the frame's destination. */
void to_member(const unsigned char *frame, size_t length);

/* The daemon's message is shorter than any frame, so no member can send one. */
void conditions_set(const void *message, size_t length);
/* Takes a frame from a member, and passes it on to the guest as the condition of their link allows. */
void conditions_apply(const unsigned char *frame, size_t length);
/* Passes on the frames that are due. Returns the microseconds until the next is, or zero if none will be. */
long conditions_release(void);

/* Resets the frame's TCP connection at both ends. Returns false if the frame should go its way. */
bool reset_connection(const unsigned char *frame, size_t length);
