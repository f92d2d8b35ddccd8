/* Feeds seeded frames, whole and damaged, to the agent's link and channels. Nothing is started: pipes stand for
 * commands. */
#include <signal.h>
#include <stdio.h>

#include "../../agent/channel.h"
#include "../../agent/dial.h"
#include "../../agent/link.c"
#include "../../agent/reaper.h"
#include "../../agent/spawn.h"

enum { ROUNDS = 60000, MAX_PAYLOAD = 3 * BLOCK_BYTES };

bool in_sandbox;

static unsigned long delivered;
static uint8_t payload[MAX_PAYLOAD];
static size_t payload_length;
static bool expected, arrived;

void die(const char *step) {
    perror(step);
    abort();
}
bool fail(const char *format UNUSED, ...) { return false; }
const char *last_failure(void) { return "refused"; }
int for_each_entry(const char *folder UNUSED, const char *prefix UNUSED, void (*use)(const char *) UNUSED) { return 0; }
pid_t spawn_addressee(pid_t child) { return child; }
bool reaper_read(int socket UNUSED, struct reaper_report *report UNUSED) { return false; }
int dial_next(struct dialling *dialling UNUSED) { return -1; }
void reaper_sweep(pid_t reaper UNUSED) {}
void watch(struct watched *watched, int descriptor) {
    *watched = (struct watched){descriptor, descriptor >= 0, descriptor >= 0};
}
void watch_output(struct watched *watched UNUSED, bool wanted UNUSED) {}

void close_descriptor(int *descriptor) {
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
}

void unwatch(struct watched *watched) {
    close_descriptor(&watched->descriptor);
    watched->readable = watched->writable = false;
}

/* Reads a command's fields as the agent does. What it is sent comes back as its output. */
bool spawn(struct reader *fields, struct spawned *spawned) {
    *spawned =
        (struct spawned){.kind = KIND_EXEC, .streams = {-1, -1, -1}, .terminal_peer = -1, .report = -1, .reaper = -1};
    char **words = read_texts(fields, 1);
    for (char **word = words; *word; word++) spawned->flags += strlen(*word) > 0;
    free(words);
    int ends[2];
    if (rand() % 4 == 0 || pipe2(ends, O_NONBLOCK) < 0) return false;
    spawned->streams[0] = ends[1];
    spawned->streams[1] = ends[0];
    return true;
}

/* The fields get a block of exactly their size, so that reading past them is caught. */
static void handle(enum frame_type type, uint64_t id, struct reader *fields) {
    delivered++;
    arrived |= fields->left == payload_length && memcmp(fields->at, payload, payload_length) == 0;
    uint8_t *copy = memcpy(malloc(fields->left), fields->at, fields->left);
    channel_handle(type, id, &(struct reader){.at = copy, .left = fields->left});
    free(copy);
}

static void fill_payload(void) {
    static const uint64_t numbers[] = {0,
                                       0,
                                       0,
                                       1,
                                       3,
                                       100,
                                       BLOCK_BYTES,
                                       WINDOW_BYTES,
                                       WINDOW_BYTES - 1,
                                       UINT32_MAX,
                                       INT64_MAX,
                                       UINT64_MAX,
                                       UINT64_MAX - 9};
    payload_length = rand() % 8 ? rand() % 48 : rand() % MAX_PAYLOAD;
    for (size_t at = 0; at < payload_length; at++) payload[at] = rand() % 2 ? FRAME_ESCAPE + rand() % 4 : rand();
    for (size_t at = 0; at < 24 && rand() % 8; at += 8) memcpy(payload + at, &numbers[rand() % COUNT(numbers)], 8);
}

static void feed(const uint8_t *in, size_t count) {
    for (const uint8_t *end = in + count; in < end;) {
        const uint8_t *stop = in + 1 + rand() % (end - in);
        while (in < stop) in = incoming.left_in_block ? take_block(in, stop) : take_escaped(in, stop, handle);
    }
}

int main(void) {
    static uint8_t wire[2 * (MAX_PAYLOAD + HEADER_BYTES + 1)], padding[BLOCK_BYTES];
    memset(padding, FRAME_END, sizeof padding);
    signal(SIGPIPE, SIG_IGN);
    srand(1);
    for (int round = 0; round < ROUNDS; round++) {
        fill_payload();
        link_discard_unsent();
        frame_begin(OPEN + rand() % (CLOSE - OPEN + 1), rand() % 8, payload_length);
        (rand() % 2 ? put_bulk : put_bytes)(payload, payload_length);
        frame_end();
        size_t count = outgoing.length;
        memcpy(wire, outgoing.bytes, count);
        link_discard_unsent();

        expected = rand() % 4;
        if (!expected) wire[rand() % count] = rand() % 2 ? ESCAPED_BLOCK : rand();
        arrived = false;
        feed(wire, expected ? count : 1 + rand() % count);
        if (expected && !arrived) die("a whole frame was lost");
        if (!expected) feed(padding, sizeof padding), feed(padding, 1);
        for (int turn = 0; turn < 4 && channels_pump(); turn++) link_discard_unsent();
        if (round % 1000 == 0) channels_greet(round), channels_start_epoch();
    }
    /* One that never ends fills the buffer, and no more. */
    memset(padding, 'x', sizeof padding);
    for (size_t sent = 0; sent < 2 * MAX_INCOMING_BYTES; sent += sizeof padding) feed(padding, sizeof padding);
    printf("%lu frames\n", delivered);
}
