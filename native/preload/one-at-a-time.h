#pragma once

#include <stdbool.h>

/* For the processor's thread, around a time in which it runs nothing. */
void baton_release(void);
void baton_take(void);

/* Whether the main loop has told the processor to pause, and waits for that. */
bool is_being_paused(void);
