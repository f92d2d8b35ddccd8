/*
 * Lets libFuzzer guide a seeded fuzzer: its input is the numbers that rand() returns, and so all of that fuzzer's
 * choices. Each input gets a process of its own, which starts from clean state and hands its coverage back as it ends.
 * The Makefile renames the fuzzer's main, rand and _Exit.
 */
#include <errno.h>
#include <sanitizer/common_interface_defs.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SECONDS = 10 };

/* The compiler's counter for each edge of the fuzzer's code. */
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
#define EDGES ((size_t)(__stop___sancov_cntrs - __start___sancov_cntrs))

int fuzzer_main(int count, char **arguments);
__attribute__((weak)) void input_ended(void) {}

/* Shared with the input's process, and with those that it starts. */
static struct {
    const uint8_t *at, *end;
    uint8_t counters[];
} *shared;

_Noreturn void fuzzer_exit(int status) {
    for (size_t i = 0; i < EDGES; i++) {
        if (__start___sancov_cntrs[i] > shared->counters[i]) shared->counters[i] = __start___sancov_cntrs[i];
    }
    _Exit(status);
}

int fuzzer_rand(void) {
    uint32_t choice;
    if (shared->at + sizeof choice > shared->end) input_ended(), fuzzer_exit(0);
    memcpy(&choice, shared->at, sizeof choice);
    shared->at += sizeof choice;
    return choice & RAND_MAX;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t length) {
    if (!shared) shared = mmap(NULL, sizeof *shared + EDGES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shared->at = input;
    shared->end = input + length;
    memset(shared->counters, 0, EDGES);
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        /* The parent alone saves an input that has failed. */
        __sanitizer_set_death_callback(NULL);
        setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_SECONDS, MAX_SECONDS});
        fuzzer_exit(fuzzer_main(1, (char *[]){(char[]){"./fuzzer"}, NULL}));
    }
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status != 0) abort();
    memcpy(__start___sancov_cntrs, shared->counters, EDGES);
    return 0;
}
