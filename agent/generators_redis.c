/*
 * getRandomBytes of Redis and Valkey, which is behind ACL GENPASS and the replication ids: HMAC-SHA256 of a counter,
 * under a static seed. Its first output became the seed of the hash tables, so the right bytes can be told by that.
 */
#include <string.h>

#include "recogniser.h"
#include "sha256.h"
#include "util.h"

enum { MAX_WORDS = 16384, SEED_ALIGNMENT = 16, HALF_SEED = SHA256_BLOCK_BYTES / 2 };

/* A renewed seed no longer leads to that output. So only its first half is renewed, and this is its second. */
static const char MARK[HALF_SEED] = "Ramet renews the first 32 bytes.";

/* The static words that look random. */
static uint64_t addresses[MAX_WORDS], words[MAX_WORDS];
static size_t count;

static bool begin(struct process *process) {
    count = 0;
    return exported_symbol(process, "", "getRandomHexChars") && exported_symbol(process, "", "getRandomBytes");
}

static bool look(struct process *process, const struct page *page) {
    for (size_t i = 0; page->is_static && i < PAGE_WORDS && count < MAX_WORDS; i++) {
        if (!looks_random(page->words[i])) continue;
        addresses[count] = page->address + i * 8;
        words[count] = peek_word(process, addresses[count]);
        count++;
    }
    return true;
}

static bool is_first_seed(const uint8_t *seed) {
    uint64_t output[4];
    hmac_sha256(seed, 0, output);
    for (size_t i = 0; i < count; i++) {
        if (words[i] == output[0] || words[i] == output[1]) return true;
    }
    return false;
}

static bool end(struct process *process) {
    uint8_t seed[SHA256_BLOCK_BYTES];
    for (size_t i = 0; i < count; i++) {
        /* Either of a seed's first two words leads to it, should one not look random. */
        uint64_t address = addresses[i] - addresses[i] % SEED_ALIGNMENT;
        if ((i > 0 && addresses[i - 1] == address) || !peek(process, address, seed, sizeof seed)) continue;
        if (memcmp(seed + HALF_SEED, MARK, HALF_SEED) == 0 || is_first_seed(seed))
            return poke(process, address + HALF_SEED, MARK, HALF_SEED) && refill_in_clones(process, address, HALF_SEED);
    }
    return true;
}

const struct recogniser redis_generators = {begin, look, end};
