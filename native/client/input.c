#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "client.h"

enum { WINDOW_BYTES = 512 * 1024, CHUNK_BYTES = 64 * 1024 };

/* The bytes from `acknowledged` to `end` are kept, to be sent again to a restarted daemon. */
static char window[WINDOW_BYTES];
static _Atomic uint64_t acknowledged;
static uint64_t end;
static bool ended, started;
static sem_t room;

static size_t contiguous(uint64_t from, uint64_t to) {
    size_t count = WINDOW_BYTES - from % WINDOW_BYTES;
    if (count > CHUNK_BYTES) count = CHUNK_BYTES;
    return to - from < count ? to - from : count;
}

static void send_from(uint64_t offset) {
    for (size_t count; (count = contiguous(offset, end)) > 0; offset += count) {
        send_message(INPUT, &offset, sizeof offset, window + offset % WINDOW_BYTES, count);
    }
    if (ended) send_message(INPUT_END, NULL, 0, NULL, 0);
}

static void *pump(void *unused) {
    while (!ended) {
        size_t wanted = contiguous(end, acknowledged + WINDOW_BYTES);
        if (wanted == 0) {
            sem_wait(&room);
            continue;
        }
        ssize_t count = read(STDIN_FILENO, window + end % WINDOW_BYTES, wanted);
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
            continue;
        }
        connection_lock();
        uint64_t from = end;
        ended = count <= 0;
        if (!ended) end += count;
        send_from(from);
        connection_unlock();
    }
    return unused;
}

void input_start(void) {
    pthread_t thread;
    if (started) return;
    started = true;
    if (sem_init(&room, 0, 0) < 0 || pthread_create(&thread, NULL, pump, NULL) != 0)
        fail("cannot start reading standard input");
}

void input_acknowledged(uint64_t offset) {
    acknowledged = offset;
    if (started) sem_post(&room);
}

void input_resend(void) { send_from(acknowledged); }
