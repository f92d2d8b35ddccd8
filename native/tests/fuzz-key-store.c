/* Feeds the agent's reader of an image's certificates with stores and bundles, whole and damaged. */
#include <string.h>

#include "../../agent/key_store.h"
#include "fuzz.h"

enum { ROUNDS = 20000 };

/* The least that has a certificate's shape, and the same in Base64. */
static const char SMALLEST[] = "\x30\x07\x30\x00\x30\x00\x03\x01\x00";
static const char IN_PEM[] = "-----BEGIN CERTIFICATE-----\nMAcwADAA\r\nAwEA\n-----END CERTIFICATE-----\n";

static void add_certificate(void) {
    if (one_in(2)) return add(SMALLEST, sizeof SMALLEST - 1);
    add("\x30\x82\x01\x09\x30\x82\x01\x00", 8);
    add_run(0, 256);
    add("\x30\x00\x03\x01\x00", 5);
}

/* Returns how many certificates the sample has, all of which the new store must have too. */
static size_t convert(bool is_pem) {
    uint8_t *bytes = exact_copy();
    struct key_store keys = {0}, again = {0};
    (is_pem ? key_store_add_pem : key_store_add_store)(&keys, (struct span){bytes, sample.length});
    key_store_add_store(&again, key_store_finish(&keys));
    CHECK(again.count == keys.count);
    free(bytes), free(keys.bytes), free(again.bytes);
    return keys.count;
}

int main(void) {
    fuzz_begin();
    for (int round = 0; round < ROUNDS; round++) {
        bool is_pem = one_in(2);
        size_t count = 1 + rand() % 4;
        sample.length = 0;
        for (size_t i = 0; i < count; i++) {
            add_run('#', rand() % 8);
            is_pem ? add(IN_PEM, strlen(IN_PEM)) : add_certificate();
        }
        CHECK(convert(is_pem) == count);
        damage();
        convert(is_pem);
    }
    fuzz_end(ROUNDS);
}
