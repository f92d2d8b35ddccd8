/* For the benchmark: a VMM with no guest. It agrees to whatever the daemon asks on the link, and so shows Ramet's own
 * cost. */
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../agent/protocol.h"

enum { LISTENER = 11, KILLED = 137 };

struct __attribute__((packed)) header {
    uint8_t type;
    uint64_t id;
    uint32_t length;
};

static void answer(int link, enum frame_type type, uint64_t id, const void *payload, uint32_t length) {
    uint8_t plain[32], escaped[2 * sizeof plain + 2], *out = escaped;
    memcpy(plain, &(struct header){type, id, length}, HEADER_BYTES);
    memcpy(plain + HEADER_BYTES, payload, length);
    *out++ = FRAME_END;
    for (const uint8_t *in = plain; in < plain + HEADER_BYTES + length; in++) {
        if (*in == FRAME_END || *in == FRAME_ESCAPE) *out++ = FRAME_ESCAPE;
        *out++ = *in == FRAME_END ? ESCAPED_END : *in == FRAME_ESCAPE ? ESCAPED_ESCAPE : *in;
    }
    *out++ = FRAME_END;
    send(link, escaped, out - escaped, MSG_NOSIGNAL);
}

static void handle(int link, const struct header *frame) {
    /* As a reply, this is success with no value, message or phases. */
    static const uint8_t zeros[7];
    if (frame->type == HELLO) {
        answer(link, WELCOME, frame->id, &(uint32_t){PROTOCOL_VERSION}, 4);
    } else if (frame->type == OPEN || frame->type == ATTACH) {
        answer(link, STARTED, frame->id, zeros, 1);
    } else if (frame->type < OPEN || frame->type >= REPLACE_HOST_KEYS) {
        answer(link, REPLY, frame->id, zeros, sizeof zeros);
    }
    if (frame->type == SIGNAL) answer(link, EXIT, MAIN_CHANNEL, (uint8_t[6]){EXIT_EXITED, KILLED}, 6);
}

int main(void) {
    for (int link; (link = accept(LISTENER, NULL, NULL)) >= 0; close(link)) {
        uint8_t bytes[8192], header[HEADER_BYTES], last = 0;
        size_t length = 0;
        for (ssize_t count; (count = read(link, bytes, sizeof bytes)) > 0;) {
            for (const uint8_t *in = bytes; in < bytes + count; last = *in++) {
                if (*in == FRAME_END) {
                    if (length == HEADER_BYTES) handle(link, (const void *)header);
                    length = 0;
                } else if (*in != FRAME_ESCAPE && length < HEADER_BYTES) {
                    header[length++] = last != FRAME_ESCAPE ? *in : *in == ESCAPED_END ? FRAME_END : FRAME_ESCAPE;
                }
            }
        }
    }
    return 1;
}
