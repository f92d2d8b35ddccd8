/*
 * Takes the daemon's place on the guest link while there is none, so that the workload never waits to print. It logs
 * the workload's output, and leaves the exit status with the agent. Whatever else the guest asks for needs a daemon.
 */
#include <errno.h>
#include <sys/socket.h>
#include <time.h>

#include "../../agent/protocol.h"
#include "../shared/faults.h"
#include "keeper.h"

/* A VMM offers the link as a serial port's socket, or behind the handshake of hybrid vsock. */
#define SERIAL_SOCKET "link.sock"
#define VSOCK_SOCKET "vmm/vsock.sock"
static const char VSOCK_HANDSHAKE[] = "CONNECT 1024\n";

struct __attribute__((packed)) frame_header {
    uint8_t type;
    uint64_t id;
    uint32_t length;
};

struct __attribute__((packed)) position {
    uint8_t stream;
    uint64_t offset;
};

static enum { OFF, DISCONNECTED, CONNECTING, GREETING, WELCOMED } phase;
static struct duties duties;
static struct pollfd *slot;
static uint64_t nonce;

static struct {
    uint8_t bytes[HEADER_BYTES + sizeof(struct position) + CHUNK_BYTES];
    size_t length; /* of a frame that does not fit, only the start is kept */
    bool escaped;
} incoming;

/* Room for attaching to the most channels that an agent has. */
static struct {
    uint8_t bytes[96 * 1024];
    size_t length;
} outgoing;

static void put_raw(uint8_t byte) {
    if (outgoing.length < sizeof outgoing.bytes) outgoing.bytes[outgoing.length++] = byte;
}

static void put_escaped(const void *bytes, size_t count) {
    for (const uint8_t *in = bytes; count > 0; count--, in++) {
        if (*in == FRAME_END || *in == FRAME_ESCAPE) put_raw(FRAME_ESCAPE);
        put_raw(*in == FRAME_END ? ESCAPED_END : *in == FRAME_ESCAPE ? ESCAPED_ESCAPE : *in);
    }
}

static void put_frame(enum frame_type type, uint64_t id, const void *payload, size_t length) {
    put_raw(FRAME_END);
    put_escaped(&(struct frame_header){type, id, length}, HEADER_BYTES);
    put_escaped(payload, length);
    put_raw(FRAME_END);
}

static void acknowledge(int stream) {
    put_frame(OUTPUT_ACK, MAIN_CHANNEL, &(struct position){stream, output_log_offset(stream)}, sizeof(struct position));
}

/* The agent keeps what has not been acknowledged, so the next connection loses nothing. */
static void disconnect(void) {
    if (slot->fd >= 0) close(slot->fd);
    slot->fd = -1;
    slot->revents = 0;
    outgoing.length = incoming.length = 0;
    phase = DISCONNECTED;
}

static void flush(void) {
    if (outgoing.length && send(slot->fd, outgoing.bytes, outgoing.length, MSG_NOSIGNAL) != (ssize_t)outgoing.length)
        disconnect();
    outgoing.length = 0;
}

static void greet(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    nonce = now.tv_sec * 1000000000ULL + now.tv_nsec;
    struct __attribute__((packed)) {
        uint64_t session;
        uint32_t version;
    } hello = {nonce, PROTOCOL_VERSION};
    for (int i = 0; i < BLOCK_BYTES; i++) put_raw(FRAME_END);
    put_frame(HELLO, nonce, &hello, sizeof hello);
    phase = GREETING;
}

/* Other channels and shared folders are attached only to hear when they have something to say. */
static void attach_all(const uint8_t *ids, size_t count) {
    put_frame(ATTACH, MAIN_CHANNEL, (uint64_t[]){output_log_offset(0), output_log_offset(1)}, 2 * sizeof(uint64_t));
    for (int stream = 0; stream < 2; stream++) acknowledge(stream);
    for (uint64_t id; count > 0; count--, ids += sizeof id) {
        memcpy(&id, ids, sizeof id);
        if (id != MAIN_CHANNEL) put_frame(ATTACH, id, (uint64_t[]){0, 0}, 2 * sizeof(uint64_t));
    }
    for (unsigned share = 0; share < duties.mounts; share++) put_frame(SHARE_ATTACH, share, NULL, 0);
    phase = WELCOMED;
}

/* Each of the following returns false if the guest needs a daemon. */

static bool log_output(const uint8_t *payload, size_t length) {
    const struct position *from = (const void *)payload;
    if (length <= sizeof *from || from->stream > 1 || from->offset != output_log_offset(from->stream)) return false;
    if (output_log_append(from->stream, from + 1, length - sizeof *from, duties.log_file_bytes)) {
        acknowledge(from->stream);
    } else {
        disconnect();
    }
    return true;
}

static bool take_frame(void) {
    const struct frame_header *header = (const void *)incoming.bytes;
    const uint8_t *payload = incoming.bytes + HEADER_BYTES;
    size_t length = incoming.length - HEADER_BYTES;
    bool is_whole = incoming.length >= HEADER_BYTES && header->length == length;
    if (phase == GREETING) {
        /* What comes before the answer to this greeting was meant for the daemon. */
        if (is_whole && header->type == WELCOME && header->id == nonce && length >= sizeof(uint32_t))
            attach_all(payload + sizeof(uint32_t), (length - sizeof(uint32_t)) / sizeof(uint64_t));
        return true;
    }
    if (!is_whole) return false;
    if (header->type == OUTPUT) return header->id == MAIN_CHANNEL && log_output(payload, length);
    if (header->type == EXIT) return header->id == MAIN_CHANNEL && length > 0 && *payload == EXIT_EXITED;
    return header->type != SHARE_REQUEST;
}

/* Only a shared folder's requests have unescaped blocks. Misread, they fail the length check, with the same outcome. */
static bool take_bytes(const uint8_t *in, size_t count) {
    for (; count > 0 && phase >= GREETING; count--, in++) {
        if (*in == FRAME_END) {
            if (incoming.length && !take_frame()) return false;
            incoming.length = 0;
        } else if (*in != FRAME_ESCAPE && incoming.length < sizeof incoming.bytes) {
            incoming.bytes[incoming.length++] = !incoming.escaped ? *in : *in == ESCAPED_END ? FRAME_END : FRAME_ESCAPE;
        }
        incoming.escaped = *in == FRAME_ESCAPE;
    }
    return true;
}

/* A VMM that its guest has taken over can plant a link to another socket, so none is followed. */
static bool connect_link(void) {
    int serial = open(SERIAL_SOCKET, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    int place = serial >= 0 ? serial : open(VSOCK_SOCKET, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (place < 0) return false;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", place);
    slot->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (connect(slot->fd, (struct sockaddr *)&address, sizeof address) < 0) {
        disconnect();
    } else if (serial >= 0) {
        greet();
    } else {
        for (const char *letter = VSOCK_HANDSHAKE; *letter; letter++) put_raw(*letter);
        phase = CONNECTING;
    }
    close(place);
    flush();
    return true;
}

static bool receive(void) {
    static uint8_t bytes[64 * 1024];
    ssize_t count = read(slot->fd, bytes, sizeof bytes);
    if (count == 0 || (count < 0 && errno != EAGAIN)) disconnect();
    if (count <= 0) return true;
    if (phase == CONNECTING) greet();
    if (!take_bytes(bytes, count)) return false;
    flush();
    return true;
}

static bool end_unless(bool coping) {
    if (!coping) stand_in_end();
    return coping;
}

bool stand_in_begin(struct pollfd *link, struct duties given) {
    slot = link;
    duties = given;
    phase = DISCONNECTED;
    return end_unless(output_log_open() && connect_link());
}

bool stand_in_attend(void) { return phase == OFF || !slot->revents || end_unless(receive()); }

/* A guest that is paused never answers the handshake of vsock. */
bool stand_in_must_retry(void) { return phase == DISCONNECTED || phase == CONNECTING; }

bool stand_in_retry(void) {
    disconnect();
    return end_unless(connect_link());
}

void stand_in_end(void) {
    if (phase == OFF) return;
    disconnect();
    output_log_close();
    phase = OFF;
}
