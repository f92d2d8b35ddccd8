/* How a built-in that works on files gives up: it says "cannot ACTION PATH: REASON", and exits with the refusal. */
#pragma once

#include "protocol.h"

_Noreturn void refuse_because(enum refusal kind, const char *action, const char *path, const char *reason);

/* Takes the kind and the reason from errno. */
_Noreturn void refuse(const char *action, const char *path);

/* The same where something was to be put at the path, so that a file of the wrong type is a conflict. */
_Noreturn void refuse_to_place(const char *action, const char *path);
