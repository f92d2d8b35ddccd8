/* The writable disks, as a disk-only snapshot and its clones need them. */
#pragma once

#include <stdbool.h>

/* Another one, by the number of its mount. */
void disk_add(unsigned mount);

/* Leaves each file system as clean as if it were unmounted. */
bool disk_freeze(void);

/* Does nothing unless it is frozen. */
bool disk_thaw(void);

/* Replaces what the container's files say about which machine this is, once for each machine id. */
bool disk_renew_keys(const char *machine_id);
