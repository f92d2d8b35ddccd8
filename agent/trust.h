/* The certificates that the container's programs are pointed at: those that they trusted anyway, and the host's. */
#pragma once

#include "wire.h"

/* Carries out a TRUST request, whose fields link/Trust.java lists. */
bool trust_install(struct reader *payload);

/* The same in a process that is in the container already. */
bool trust_write(struct reader *payload);

/* Takes the mark off the end of a RESTORE or RENEW, if it has one, and returns whether the files have another. */
bool trust_is_stale(struct reader *payload);
