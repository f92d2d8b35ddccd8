/* The guest's end of the mailbox. */
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "exact.h"

enum { TIME_BYTES = 8 };

static uint8_t *mailbox;
static uint32_t told = TIME_BYTES;

void turns_open(uint64_t mailbox_address) {
    int memory = open("/dev/mem", O_RDWR | O_CLOEXEC);
    mailbox = mmap(NULL, MAILBOX_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory, mailbox_address);
    if (mailbox == MAP_FAILED || madvise(mailbox, MAILBOX_BYTES, MADV_DONTFORK) < 0) die("map the mailbox");
    close(memory);
}

static void put(const void *bytes, size_t count) {
    if (count > MAX_TURN_BYTES - told) die("fit a turn into the mailbox");
    if (count) memcpy(mailbox + TURN_AT + sizeof told + told, bytes, count);
    told += count;
}

void tell(enum event kind, const void *fields, size_t field_bytes, const void *rest, size_t rest_bytes) {
    put(&(uint8_t){kind}, 1);
    put(&(uint32_t){field_bytes + rest_bytes}, 4);
    put(fields, field_bytes);
    put(rest, rest_bytes);
}

bool has_told(void) { return told > TIME_BYTES; }

/* The emulator stands still in this one instruction for as long as the host likes. */
static void ring(size_t bell) {
    atomic_signal_fence(memory_order_seq_cst);
    (void)*(volatile uint8_t *)(mailbox + bell);
    atomic_signal_fence(memory_order_seq_cst);
}

struct reader take_turns(void) {
    /* A copy, since orders cause events, and their children may not see the mailbox. */
    static uint8_t orders[MAX_TURN_BYTES];
    memcpy(mailbox + TURN_AT, &told, sizeof told);
    memcpy(mailbox + TURN_AT + sizeof told, &(uint64_t){monotonic_nanos()}, TIME_BYTES);
    ring(SEND_BELL);
    /* Ends the emulator's block of instructions, so that the host can pause the machine here for a snapshot. */
    getppid();
    ring(RECEIVE_BELL);
    uint32_t length;
    memcpy(&length, mailbox + TURN_AT, sizeof length);
    memcpy(orders, mailbox + TURN_AT + sizeof length, length);
    told = TIME_BYTES;
    return (struct reader){.at = orders, .left = length};
}
