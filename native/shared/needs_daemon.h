/* A helper that cannot go on without the daemon writes this to its standard error, and the keeper starts one. */
#pragma once

#define NEEDS_DAEMON "waiting for the daemon\n"
