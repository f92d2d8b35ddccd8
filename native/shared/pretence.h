/*
 * A sandbox's file watchers hear only of what its own programs do. So the gofer reports each change on the host to the
 * agent, which makes it again with one of these marks, and the gofer then only pretends to obey.
 *
 * A report is one of the letters, a path below the shared mount, and a zero byte. No request to remove a name could
 * bear a mark, so a removal is reported as a write to its directory.
 */
#pragma once

enum report { MADE_FILE = 'f', MADE_DIRECTORY = 'd', WRITTEN = 'w', ATTRIBUTES_CHANGED = 'a' };

/* The permissions of a new name, and the nanoseconds of a modification time in the epoch's first second. */
enum { PRETENDED_MODE = 01000, PRETENDED_NANOS = 524154 };
