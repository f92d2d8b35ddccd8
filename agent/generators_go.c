/*
 * Go's crypto/rand asks the kernel each time. But since 1.22 the runtime has a ChaCha8 for each thread, behind the
 * functions of math/rand, and one that seeds those of new threads. A ChaCha8 that the program has seeded looks the
 * same, and must stay as it is; so one is renewed only if it lies in the runtime's record of a thread, its "m".
 */
#include <stddef.h>

#include "recogniser.h"
#include "util.h"

enum { MAX_THREAD_BYTES = 4096, THREAD_IN_GOROUTINE = 48 };

/* internal/chacha8rand.State */
struct chacha8 {
    uint64_t output_and_seed[36];
    uint32_t used, available, counter;
};

/* Where a thread's record has it. The first thread's is static, and so is seen before the others. */
static uint64_t offset_in_thread;
static uint64_t seeder;

static bool begin(struct process *process UNUSED) {
    offset_in_thread = seeder = 0;
    return true;
}

static bool is_chacha8(struct process *process, uint64_t address) {
    struct chacha8 state;
    if (!peek(process, address, &state, sizeof state) || state.used > state.available || state.counter & ~12u)
        return false;
    size_t odd_words = 0;
    for (size_t i = 0; i < COUNT(state.output_and_seed); i++) odd_words += !looks_random(state.output_and_seed[i]);
    return odd_words < 3;
}

/* It starts with the address of a goroutine that points back to it. */
static bool is_thread(struct process *process, uint64_t address) {
    uint64_t goroutine = peek_word(process, address);
    return goroutine && peek_word(process, goroutine + THREAD_IN_GOROUTINE) == address;
}

/* runtime.globalRand: a free lock and an erased seed, the state as reseeding leaves it, and "true". */
static bool is_seeder(struct process *process, uint64_t address) {
    static const uint64_t before[5], after[] = {32ULL << 32, 0, 1};
    return peek_equals(process, address - sizeof before, before, sizeof before) &&
           peek_equals(process, address + offsetof(struct chacha8, used), after, sizeof after);
}

static bool refill(struct process *process, uint64_t address) {
    return refill_in_clones(process, address, offsetof(struct chacha8, used));
}

static bool consider(struct process *process, uint64_t address, bool is_static) {
    if (!is_chacha8(process, address)) return true;
    if (is_static && is_seeder(process, address)) {
        seeder = address;
        return true;
    }
    for (uint64_t back = 8; is_static && !offset_in_thread && back < MAX_THREAD_BYTES; back += 8) {
        if (is_thread(process, address - back)) offset_in_thread = back;
    }
    return !offset_in_thread || !is_thread(process, address - offset_in_thread) || refill(process, address);
}

static bool look(struct process *process, const struct page *page) {
    if (!page->is_static && !offset_in_thread) return true;
    for (size_t i = 0; i < PAGE_WORDS; i++) {
        uint64_t available = page->words[i] >> 32;
        if ((available == 32 || available == 28) && (uint32_t)page->words[i] <= available &&
            !consider(process, page->address + i * 8 - offsetof(struct chacha8, used), page->is_static))
            return false;
    }
    return true;
}

static bool end(struct process *process) { return !offset_in_thread || !seeder || refill(process, seeder); }

const struct recogniser go_generators = {begin, look, end};
