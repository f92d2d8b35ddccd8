/* Delays, limits and breaks what arrives from chosen members, for simulations. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "switch.h"

enum { MAX_LINKS = 1024, ADDRESS = OFFLOAD_BYTES + 2, MAX_QUEUED_BYTES = 4 << 20, SOURCE_ADDRESS = ADDRESS + ETH_ALEN };
enum breakage { NONE, STALL, RESET, PARTITION };

struct condition {
    uint32_t sender, delay_ms, bytes_per_second, breakage;
    /* A gate serves one receiver, and is not told it. An exact machine's switch serves all. */
    uint32_t receiver;
};

struct waiting {
    struct waiting *next;
    int64_t arrived;
    size_t length;
    unsigned char bytes[];
};

static struct link {
    struct condition condition;
    struct waiting *first, *last;
    size_t queued;
    int64_t sent; /* when the last frame left */
} links[MAX_LINKS];
static int link_count;

static int64_t now_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static struct link *link_between(const void *sender, const void *receiver) {
    for (struct link *link = links; link < links + link_count; link++) {
        if (memcmp(&link->condition.sender, sender, sizeof(uint32_t)) == 0 &&
            (!link->condition.receiver || memcmp(&link->condition.receiver, receiver, sizeof(uint32_t)) == 0))
            return link;
    }
    return NULL;
}

void conditions_set(const void *message, size_t length) {
    struct condition condition = {0};
    if (length != sizeof condition && length != offsetof(struct condition, receiver)) return;
    memcpy(&condition, message, length);
    struct link *link = link_between(&condition.sender, &condition.receiver);
    if (!link && link_count < MAX_LINKS) link = &links[link_count++];
    if (link) link->condition = condition;
}

void conditions_apply(const unsigned char *frame, size_t length) {
    struct link *link = link_between(frame + SOURCE_ADDRESS, frame + ADDRESS);
    if (!link) {
        to_guest(frame, length);
        return;
    }
    if (link->condition.breakage == PARTITION || link->queued + length > MAX_QUEUED_BYTES) return;
    if (link->condition.breakage == RESET && reset_connection(frame, length)) return;
    struct waiting *waiting = malloc(sizeof *waiting + length);
    if (!waiting) return;
    *waiting = (struct waiting){.arrived = now_micros(), .length = length};
    memcpy(waiting->bytes, frame, length);
    *(link->first ? &link->last->next : &link->first) = waiting;
    link->last = waiting;
    link->queued += length;
}

/* By the condition of now, so that a link that has healed is empty at once. A frame may be 64 KiB, and so pays ahead.
 */
static int64_t due(const struct link *link) {
    uint32_t rate = link->condition.bytes_per_second;
    int64_t delayed = link->first->arrived + link->condition.delay_ms * 1000LL;
    int64_t begins = delayed > link->sent ? delayed : link->sent;
    return begins + (rate ? (int64_t)link->first->length * 1000000 / rate : 0);
}

long conditions_release(void) {
    int64_t soonest = 0, now = link_count ? now_micros() : 0;
    for (struct link *link = links; link < links + link_count; link++) {
        while (link->first && link->condition.breakage != STALL) {
            int64_t at = due(link);
            if (at > now) {
                if (!soonest || at - now < soonest) soonest = at - now;
                break;
            }
            struct waiting *waiting = link->first;
            to_guest(waiting->bytes, waiting->length);
            link->first = waiting->next;
            link->queued -= waiting->length;
            link->sent = at;
            free(waiting);
        }
    }
    return soonest;
}
