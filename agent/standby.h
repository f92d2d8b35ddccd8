/*
 * A container that is made before its command is known, so that a cached boot already holds it. Its first process waits
 * for the command and its descriptors on a socket.
 */
#pragma once

#include <sys/types.h>

#include "wire.h"

enum { STANDBY_DESCRIPTORS = 4 };

/* In the container's first process, once that is made. Returns when it has been given the payload and the descriptors.
 */
void standby_wait(int socket, struct reader *payload, int descriptors[STANDBY_DESCRIPTORS]);

/* In the agent. Returns the container's first process, or 0 if none was made. The socket must pass credentials. */
pid_t standby_await(int socket);
bool standby_release(int socket, struct reader payload, const int descriptors[STANDBY_DESCRIPTORS]);
