/* The writable disk, as a disk-only snapshot and its clones need it. */
#pragma once

#include <stdbool.h>

bool disk_freeze(void);

/* Does nothing unless it is frozen. */
bool disk_thaw(void);

/* Replaces what the container's files say about which machine this is, once for each machine id. */
bool disk_renew_keys(const char *machine_id);
