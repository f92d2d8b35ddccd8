#include "link.h"

#include <fcntl.h>
#include <linux/vm_sockets.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "events.h"
#include "util.h"

/* The listener is used only with vsock, where each connection of the host replaces the one before. */
static struct watched port = {.descriptor = -1}, listener = {.descriptor = -1};

static struct {
    uint8_t bytes[MAX_INCOMING_BYTES];
    size_t length;
    bool escaped;
} incoming;

static struct {
    uint8_t *bytes;
    size_t sent, length, capacity;
} outgoing;

static void open_serial_port(const char *path) {
    if (port.descriptor >= 0) return;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) die("open the link");
    watch(&port, descriptor);
}

static void listen_on_vsock(unsigned number) {
    struct sockaddr_vm address = {.svm_family = AF_VSOCK, .svm_cid = VMADDR_CID_ANY, .svm_port = number};
    int descriptor = socket(AF_VSOCK, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0 || bind(descriptor, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(descriptor, 16) < 0)
        die("listen on vsock, for which the kernel needs vmw_vsock_virtio_transport");
    watch(&listener, descriptor);
}

void link_open(void) {
    /* The kernel hands init the arguments that it does not know itself. */
    const char *number = getenv("ramet_vsock");
    if (number) {
        listen_on_vsock(atoi(number));
    } else {
        /* The port appears some time after its driver has loaded. */
        while (for_each_entry("/dev", "vport", open_serial_port) == 0) usleep(2000);
    }
}

static bool accept_host(void) {
    struct sockaddr_vm peer;
    int connection = accept4(listener.descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    if (connection < 0) return listener.readable = false;
    if (peer.svm_cid == VMADDR_CID_HOST) {
        unwatch(&port);
        watch(&port, connection);
    } else {
        close(connection);
    }
    return true;
}

/* A frame that a broken stream cut short fails the length check, and is dropped. */
static void deliver(frame_handler *handle) {
    struct reader frame = {.at = incoming.bytes, .left = incoming.length};
    incoming.length = 0;
    incoming.escaped = false;
    enum frame_type type = read_u8(&frame);
    uint64_t id = read_u64(&frame);
    uint32_t length = read_u32(&frame);
    if (!frame.bad && length == frame.left) handle(type, id, &frame);
}

bool link_receive(frame_handler *handle) {
    static uint8_t raw[64 * 1024];
    if (listener.readable && accept_host()) return true;
    if (!port.readable) return false;
    ssize_t count = read(port.descriptor, raw, sizeof raw);
    /* Zero means that no host is connected. The next one raises an event. */
    if (count <= 0) return port.readable = false;

    size_t length = incoming.length;
    bool escaped = incoming.escaped;
    for (ssize_t i = 0; i < count; i++) {
        uint8_t byte = raw[i];
        if (byte == FRAME_END) {
            incoming.length = length;
            deliver(handle);
            length = 0;
            escaped = false;
        } else if (byte == FRAME_ESCAPE) {
            escaped = true;
        } else if (length < sizeof incoming.bytes) {
            incoming.bytes[length++] = !escaped ? byte : byte == ESCAPED_END ? FRAME_END : FRAME_ESCAPE;
            escaped = false;
        }
    }
    incoming.length = length;
    incoming.escaped = escaped;
    return true;
}

bool link_flush(void) {
    if (!port.writable || outgoing.length == 0) return false;
    ssize_t count = write(port.descriptor, outgoing.bytes + outgoing.sent, outgoing.length - outgoing.sent);
    if (count <= 0) return port.writable = false;
    outgoing.sent += count;
    if (outgoing.sent == outgoing.length) link_discard_unsent();
    return true;
}

bool link_congested(void) { return outgoing.length >= CHUNK_BYTES; }

void link_discard_unsent(void) {
    outgoing.sent = outgoing.length = 0;
    port.writable = true;
}

void frame_begin(enum frame_type type, uint64_t id, size_t length) {
    size_t needed = outgoing.length + 2 * (HEADER_BYTES + length) + 2;
    if (needed > outgoing.capacity) {
        outgoing.capacity = needed + 4 * CHUNK_BYTES;
        outgoing.bytes = realloc(outgoing.bytes, outgoing.capacity);
        if (!outgoing.bytes) die("allocate");
    }
    frame_end();
    put_u8(type);
    put_u64(id);
    put_u32(length);
}

void put_bytes(const void *bytes, size_t count) {
    uint8_t *out = outgoing.bytes + outgoing.length;
    for (const uint8_t *in = bytes, *end = in + count; in < end; in++) {
        uint8_t byte = *in;
        if (byte == FRAME_END || byte == FRAME_ESCAPE) {
            *out++ = FRAME_ESCAPE;
            byte = byte == FRAME_END ? ESCAPED_END : ESCAPED_ESCAPE;
        }
        *out++ = byte;
    }
    outgoing.length = out - outgoing.bytes;
}

void put_u8(uint8_t value) { put_bytes(&value, sizeof value); }
void put_u32(uint32_t value) { put_bytes(&value, sizeof value); }
void put_u64(uint64_t value) { put_bytes(&value, sizeof value); }

void frame_end(void) { outgoing.bytes[outgoing.length++] = FRAME_END; }
