/* What the fuzzers share: seeded damage to valid input, and a process that cannot touch its machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* The Makefile has the linker send every call of that name to this function. */
#define PRETEND(name) __wrap_##name

#define PICK(type, ...) ((type[]){__VA_ARGS__}[rand() % (sizeof((type[]){__VA_ARGS__}) / sizeof(type))])
#define ANY_TEXT(...) PICK(const char *, __VA_ARGS__)
#define ANY_NUMBER(...) PICK(uint64_t, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

struct sample {
    size_t length;
    uint8_t bytes[96 * 1024];
};

/* The input that is being made. */
extern struct sample sample;

/* Each drops what does not fit. Numbers are little-endian, and a text has its zero. */
void add(const void *bytes, size_t count);
void add_number(uint64_t value, size_t size);
void add_text(const char *text);
void add_run(int byte, size_t count);

/* Leaves one sample in three as it is, so that the state behind a parser gets somewhere. */
void damage(void);

/* A block of exactly the sample's size, so that reading past it is caught. The caller frees it. */
uint8_t *exact_copy(void);

bool one_in(int count);
_Noreturn void check_failed(const char *file, int line, const char *condition);

/*
 * Seeds the generator, from FUZZ_SEED if that is set. From here on a system call reports success and does nothing,
 * unless it only reads, manages memory, forks, or writes to standard output or error.
 */
void fuzz_begin(void);

/* Prints the count, and exits. The leak check is left out, since it needs ptrace. */
_Noreturn void fuzz_end(unsigned long inputs);

/* Under libFuzzer, any rand() may be the last. A fuzzer whose checks come at its end has them here. */
void input_ended(void);

/* Past any pretence. */
_Noreturn void really_exit(int status);
