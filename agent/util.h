#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define UNUSED __attribute__((unused))

/* Prints the step and errno on the console and exits, which panics the kernel. */
_Noreturn void die(const char *step);

/* Records why the current request failed, with errno's text unless it is zero, and returns false. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *last_failure(void);

bool write_file(const char *path, const char *text);
bool write_all(int file, const char *bytes, size_t count);
/* Up to the end of `from`. */
bool copy_bytes(int from, int to);

bool make_directories(const char *path);
/* Cuts the path short while it works. */
bool make_parent(char *path);

/* Reads the start of a file, and fills the rest of the buffer with zeros. A file that cannot be read seems empty. */
void read_file_at(int folder, const char *path, char *text, size_t size);
/* The same for /proc/PID/NAME. */
void read_process_file(pid_t pid, const char *name, char *text, size_t size);

/* For the kernel's lists of counters. Zero if the name is missing. */
long number_after(const char *text, const char *name);

/* In a child that will not exec: closes all but the standard streams and these, which may be -1. */
void keep_descriptors(int first, int second);

/* Calls `use` with the path of each entry whose name starts so, in name order, and returns how many there were. glob(3)
 * would make the agent a fifth larger. */
int for_each_entry(const char *folder, const char *prefix, void (*use)(const char *path));

/* Calls `use` with each path in /proc/PID/fd, and returns whether all calls succeeded. */
bool for_each_descriptor(pid_t pid, bool (*use)(pid_t pid, const char *path));
/* Only within `use`: the agent's own descriptor for what its path names, opening nothing anew. */
int copy_descriptor(const char *path);

/* Closes the descriptor if it is open, and marks it closed. */
void close_descriptor(int *descriptor);

/* So that "ps" in the container does not show "/init". The name is cut to the room that the agent's arguments took. */
void rename_process(const char *name);

/* For this process, and not for its children. */
void set_scheduler(int policy, int priority);

static inline int64_t monotonic_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* As a shell gives it. */
static inline int exit_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
