/*
 * OpenSSL 1.1.1 and 3, shared or static. Before each draw a DRBG compares its fork_id with getpid() and the clock with
 * its last reseed. If either is off it reseeds from its parent, and the first of the chain from the kernel.
 */
#include <stddef.h>

#include "recogniser.h"

enum { MAX_LENGTH = 0x7FFFFFFF, MAX_REQUEST = 1 << 16 };

/* The same in rand_drbg_st of 1.1.1 and prov_drbg_st of 3. */
struct limits {
    uint32_t strength, padding;
    uint64_t max_request, min_entropy, max_entropy, min_nonce, max_nonce, max_personalisation, max_additional;
    uint32_t draws, reseed_interval;
    uint64_t reseed_time, reseed_time_interval;
};

/* What differs, as offsets from the struct above. Its methods are four pointers to code, somewhere in that range. */
static const struct layout {
    int fork_id, methods_from, methods_to;
} VERSION_1 = {-24, 96, 256}, VERSION_3 = {-8, -128, -16};

static bool is_strength(uint32_t bits) { return bits == 128 || bits == 192 || bits == 256; }

static bool has_methods(struct process *process, uint64_t limits, const struct layout *layout) {
    int in_a_row = 0;
    for (int offset = layout->methods_from; offset < layout->methods_to && in_a_row < 4; offset += 8) {
        const struct mapping *target = mapping_at(process, peek_word(process, limits + offset));
        in_a_row = target && target->executable ? in_a_row + 1 : 0;
        /* In 1.1.1 only a DRBG without a parent has the two for nonces. */
        if (layout == &VERSION_1 && in_a_row == 2) return true;
    }
    return in_a_row == 4;
}

static bool expire(struct process *process, uint64_t address) {
    struct limits found;
    if (!peek(process, address, &found, sizeof found) || !is_strength(found.strength) || found.padding ||
        found.max_request != MAX_REQUEST || found.min_entropy != found.strength / 8 ||
        found.max_entropy != MAX_LENGTH || found.min_nonce != found.strength / 16 || found.max_nonce != MAX_LENGTH ||
        found.max_personalisation != MAX_LENGTH || found.max_additional != MAX_LENGTH || found.reseed_time >> 36)
        return true;
    const struct layout *layout = has_methods(process, address, &VERSION_3)   ? &VERSION_3
                                  : has_methods(process, address, &VERSION_1) ? &VERSION_1
                                                                              : NULL;
    if (!layout) return true;
    /* A thread that was frozen as it reseeded will set the time again, but not the fork_id. Up to 1.1.1c there is only
     * the time. */
    return poke(process, address + offsetof(struct limits, reseed_time), &(uint64_t){0}, 8) &&
           (!peek_equals(process, address + layout->fork_id, &process->own_pid, 4) ||
            poke(process, address + layout->fork_id, &(int32_t){0}, 4));
}

/* The three last limits are equal, so it is enough to look at every other word. */
static bool look(struct process *process, const struct page *page) {
    for (const uint64_t *word = page->words, *end = word + PAGE_WORDS; word < end; word += 2) {
        if (*word != MAX_LENGTH) continue;
        uint64_t address = page->address + (word - page->words) * 8;
        if (!expire(process, address - offsetof(struct limits, max_nonce)) ||
            !expire(process, address - offsetof(struct limits, max_personalisation)))
            return false;
    }
    return true;
}

const struct recogniser openssl_generators = {.look = look};
