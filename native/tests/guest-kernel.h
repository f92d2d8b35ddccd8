/* A kernel in pretence, for the agent's fuzzers: the calls that must yield more than success. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* While it is set, some calls fail. */
extern bool faulty;

/* Whether the file in which a module arrives exists. */
extern bool module_file_exists;

/* Yields a request from /dev/fuse, if it is set. */
extern ssize_t (*read_fuse)(void *buffer, size_t size);

/* Gets all that is written, if it is set. */
extern void (*sent_to_host)(const void *bytes, size_t count);

/* Runs it in a real child, which must not fail. */
void in_child(void (*work)(void));
