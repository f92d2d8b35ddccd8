/*
 * The cryptographic random generators in the workload's own memory, which would give every clone the same secrets.
 * docs/uniqueness.md lists them.
 */
#pragma once

#include <stdbool.h>

/*
 * Searches the frozen workload, in a child. A generator that can be told to reseed itself is told so now, which costs a
 * clone nothing. The others are noted for generators_renew.
 */
bool generators_find(void);

/* In a clone that is still frozen, once the kernel's generator is its own. */
bool generators_renew(void);

/* What was noted holds only until the workload runs again. */
void generators_forget(void);
