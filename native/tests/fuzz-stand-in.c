/* Feeds the keeper's stand-in an agent's frames, whole and damaged. It may log only what follows the end of its log. */
#include "../keeper/stand_in.c"
#include "fuzz.h"

enum { ROUNDS = 30000 };

static uint64_t logged[2];
static bool disk_is_full;

bool output_log_open(void) { return true; }
void output_log_close(void) {}
uint64_t output_log_offset(int stream) { return logged[stream]; }

bool output_log_append(int stream, const void *bytes, size_t count, uint64_t file_bytes) {
    (void)file_bytes;
    CHECK(count > 0 && (const uint8_t *)bytes + count <= incoming.bytes + sizeof incoming.bytes);
    if (!disk_is_full) logged[stream] += count;
    return !disk_is_full;
}

/* Puts the frame on the wire, and returns how much output it holds. */
static size_t make_frame(int stream) {
    static uint8_t payload[2 * CHUNK_BYTES];
    size_t length = one_in(50) ? rand() % sizeof payload : (size_t)rand() % 200, count = length % CHUNK_BYTES + 1;
    for (size_t at = 0; at < 200; at++) payload[at] = ANY_NUMBER(FRAME_END, FRAME_ESCAPE, ESCAPED_END, 0, 'x');
    if (phase == WELCOMED && !one_in(4)) {
        memcpy(payload, &(struct position){stream, logged[stream]}, sizeof(struct position));
        put_frame(OUTPUT, MAIN_CHANNEL, payload, sizeof(struct position) + count);
        return count;
    }
    put_frame(WELCOME + rand() % (SHARE_REQUEST - WELCOME + 1), ANY_NUMBER(nonce, MAIN_CHANNEL), payload, length);
    return 0;
}

int main(void) {
    fuzz_begin();
    struct pollfd link = {.fd = -1};
    slot = &link;
    duties.mounts = 3;
    unsigned long whole = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (phase < GREETING) greet();
        int stream = rand() % 2;
        outgoing.length = sample.length = incoming.length = 0;
        size_t count = make_frame(stream);
        add(outgoing.bytes, outgoing.length);
        bool damaged = one_in(8);
        if (damaged) damage();
        disk_is_full = one_in(50);
        uint64_t expected = logged[stream] + count;
        uint8_t *bytes = exact_copy();
        if (!take_bytes(bytes, sample.length)) stand_in_end();
        free(bytes);
        if (count && !damaged && !disk_is_full) CHECK(logged[stream] == expected && ++whole);
    }
    CHECK(whole > ROUNDS / 10);
    fuzz_end(ROUNDS);
}
