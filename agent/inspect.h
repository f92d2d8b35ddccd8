/* Reads and writes the memory of a frozen process, as a debugger would. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / 8 };

struct mapping {
    uint64_t start, end;
    bool readable, executable, private_writable;
    /* The variables of a program or library, as opposed to heaps and stacks. */
    bool is_static;
    /* Whether it has any page that the process has written. */
    bool written;
    bool wipe_on_fork, locked, droppable;
    /* The file's name without its folder, in the mapping that holds the file's start. Otherwise empty. */
    char name[32];
};

struct process {
    /* One of its threads, as the agent knows it; and what getpid returns in it. */
    pid_t pid, own_pid;
    struct mapping *mappings;
    size_t mapping_count;
    /* How often it has been read with `peek`. */
    unsigned long peeks;
};

/* A process that has ended has no mappings. */
bool inspect_open(struct process *process, pid_t pid);
void inspect_close(struct process *process);

/* NULL if there is none. */
const struct mapping *mapping_at(const struct process *process, uint64_t address);

bool peek(struct process *process, uint64_t address, void *bytes, size_t length);
/* Zero if it cannot be read. */
uint64_t peek_word(struct process *process, uint64_t address);
bool peek_equals(struct process *process, uint64_t address, const void *expected, size_t length);

bool poke(struct process *process, uint64_t address, const void *bytes, size_t length);

/* The address of what the library whose name starts so exports, or 0. The prefix "" finds the program itself. */
uint64_t exported_symbol(struct process *process, const char *library, const char *symbol);

struct page {
    uint64_t address;
    const uint64_t *words;
    bool is_static;
};

/*
 * Shows each page of a mapping that the process has written. A page that forked processes share is shown only once if
 * `look` did not peek because of it.
 */
bool inspect_pages(struct process *process, const struct mapping *mapping,
                   bool (*look)(struct process *, const struct page *));
