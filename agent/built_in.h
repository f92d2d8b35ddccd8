/* What the agent does in the container in place of a command, so that it needs nothing from the image. */
#pragma once

#define HOOK_FOLDER "/etc/ramet/restore.d"

/*
 * "pack PATH", "unpack PATH copy|into|owned USER", "copy FROM TO", "file VERB PATH...", "export", "changes",
 * "processes" or "hooks".
 */
_Noreturn void built_in(char **arguments);
