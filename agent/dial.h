/* Finds the address of this guest on which a port listens. */
#pragma once

#include <stdint.h>

struct dialling {
    uint16_t port;
    unsigned tried; /* the two loopbacks, and then the two addresses of each interface */
};

/* Returns a socket that is connecting to the next address, or -1 with errno ECONNREFUSED if none is left. */
int dial_next(struct dialling *dialling);
