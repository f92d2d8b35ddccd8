#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int connection = -1;

void connection_lock(void) { pthread_mutex_lock(&lock); }
void connection_unlock(void) { pthread_mutex_unlock(&lock); }

void connection_replace(int descriptor) {
    if (connection >= 0) close(connection);
    connection = descriptor;
}

/* A broken connection is noticed, and mended, by the reading side. */
static void send_all(const void *bytes, size_t count) {
    for (const char *at = bytes; count > 0;) {
        ssize_t sent = send(connection, at, count, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0) return;
        at += sent;
        count -= sent;
    }
}

void send_message(enum message_type type, const void *head, size_t head_bytes, const void *body, size_t body_bytes) {
    uint32_t length = head_bytes + body_bytes;
    char header[64] = {type};
    memcpy(header + 1, &length, sizeof length);
    if (head_bytes) memcpy(header + 5, head, head_bytes);
    send_all(header, 5 + head_bytes);
    send_all(body, body_bytes);
}

static bool receive_all(char *bytes, size_t count) {
    while (count > 0) {
        ssize_t received = read(connection, bytes, count);
        if (received < 0 && errno == EINTR) continue;
        if (received <= 0) return false;
        bytes += received;
        count -= received;
    }
    return true;
}

bool receive_message(enum message_type *type, char **body, uint32_t *length) {
    static char buffer[MAX_MESSAGE_BYTES];
    if (!receive_all(buffer, 5)) return false;
    *type = buffer[0];
    *body = buffer;
    memcpy(length, buffer + 1, sizeof *length);
    if (*length > sizeof buffer) fail("the daemon sent a malformed message; run \"ramet daemon stop\" and try again");
    return receive_all(buffer, *length);
}
