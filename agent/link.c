#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/vm_sockets.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "boot.h"
#include "events.h"
#include "util.h"

/* The listener is used only with vsock, where each connection of the host replaces the one before. */
static struct watched port = {.descriptor = -1}, listener = {.descriptor = -1};

/* How many reads in a row before the rest of the agent has its turn. */
enum { MAX_READS = 32 };

static struct {
    uint8_t bytes[MAX_INCOMING_BYTES];
    size_t length, left_in_block;
    bool escaped;
} incoming;

static struct {
    uint8_t *bytes;
    size_t sent, length, capacity;
    /* Where the latest frame starts, and how much is queued that may wait. */
    size_t latest, postponed;
    bool awaits_room;
} outgoing;

static uint8_t raw[64 * 1024];

/* How far each buffer has been used since it was last wiped. */
static struct {
    size_t raw, incoming, outgoing;
    bool wipe_is_due;
} used;

static void note_use(size_t *mark, size_t length) {
    if (length > *mark) *mark = length;
}

static void wipe(uint8_t *bytes, size_t live, size_t *mark) {
    if (*mark > live) memset(bytes + live, 0, *mark - live);
    *mark = 0;
}

void link_wipe(void) {
    wipe(raw, 0, &used.raw);
    wipe(incoming.bytes, incoming.length, &used.incoming);
    wipe(outgoing.bytes, outgoing.length, &used.outgoing);
    used.wipe_is_due = false;
}

static void open_serial_port(const char *path) {
    if (port.descriptor >= 0) return;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0 && errno == ENXIO) return;
    if (descriptor < 0) die("open the link");
    watch(&port, descriptor);
    outgoing.awaits_room = true;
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
    } else if (in_sandbox) {
        watch(&port, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
        outgoing.awaits_room = true;
        dup2(STDOUT_FILENO, STDIN_FILENO);
    } else {
        /* The port appears some time after its driver has loaded, and can be opened a moment after that. */
        while (for_each_entry("/dev", "vport", open_serial_port), port.descriptor < 0) usleep(2000);
    }
}

static bool accept_host(void) {
    struct sockaddr_vm peer;
    int connection = accept4(listener.descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    if (connection < 0) return listener.readable = false;
    if (peer.svm_cid == VMADDR_CID_HOST) {
        unwatch(&port);
        watch(&port, connection);
        outgoing.awaits_room = true;
    } else {
        close(connection);
    }
    return true;
}

/* A frame that a broken stream cut short fails the length check, and is dropped. */
static void deliver(frame_handler *handle) {
    struct reader frame = {.at = incoming.bytes, .left = incoming.length};
    note_use(&used.incoming, incoming.length);
    incoming.length = 0;
    incoming.escaped = false;
    enum frame_type type = read_u8(&frame);
    uint64_t id = read_u64(&frame);
    uint32_t length = read_u32(&frame);
    if (!frame.bad && length == frame.left) handle(type, id, &frame);
    /*
     * Once a command is over, and before a snapshot or an export. Wiping after every frame would slow shared folders.
     * It waits for the end of this read, which may hold further frames.
     */
    used.wipe_is_due |= type == CLOSE || type == FREEZE || type == FORGET;
}

/* The library's copy moves single bytes, which an emulator does one by one. */
static void copy_words(uint8_t *to, const uint8_t *from, size_t count) {
    typedef volatile uint64_t __attribute__((aligned(1), may_alias)) word;
    for (; count >= 64; count -= 64, to += 64, from += 64) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) ((word *)to)[i] = ((const word *)from)[i];
    }
    memcpy(to, from, count);
}

/* Returns where it stopped: at the start of a block, or at the end. */
static const uint8_t *take_escaped(const uint8_t *in, const uint8_t *end, frame_handler *handle) {
    size_t length = incoming.length;
    bool escaped = incoming.escaped;
    while (in < end) {
        uint8_t byte = *in++;
        if (byte == FRAME_END) {
            incoming.length = length;
            if (length) deliver(handle);
            length = 0;
            escaped = false;
        } else if (byte == FRAME_ESCAPE) {
            escaped = true;
        } else if (escaped && byte == ESCAPED_BLOCK) {
            incoming.left_in_block = BLOCK_BYTES;
            escaped = false;
            break;
        } else if (length < sizeof incoming.bytes) {
            incoming.bytes[length++] = !escaped ? byte : byte == ESCAPED_END ? FRAME_END : FRAME_ESCAPE;
            escaped = false;
        }
    }
    incoming.length = length;
    incoming.escaped = escaped;
    return in;
}

static const uint8_t *take_block(const uint8_t *in, const uint8_t *end) {
    size_t count = (size_t)(end - in) < incoming.left_in_block ? (size_t)(end - in) : incoming.left_in_block;
    if (count <= sizeof incoming.bytes - incoming.length) {
        copy_words(incoming.bytes + incoming.length, in, count);
        incoming.length += count;
    }
    incoming.left_in_block -= count;
    return in + count;
}

bool link_receive(frame_handler *handle) {
    if (listener.readable && accept_host()) return true;
    if (!port.readable) return false;
    for (int turns = 0; turns < MAX_READS; turns++) {
        ssize_t count = read(port.descriptor, raw, sizeof raw);
        /* Zero means that no host is connected. The next one raises an event. */
        if (count <= 0) return port.readable = false;
        note_use(&used.raw, count);
        for (const uint8_t *in = raw, *end = raw + count; in < end;)
            in = incoming.left_in_block ? take_block(in, end) : take_escaped(in, end, handle);
        if (used.wipe_is_due) link_wipe();
    }
    return true;
}

void link_poll(frame_handler *handle) {
    port.readable = port.descriptor >= 0;
    link_receive(handle);
}

static void await_room(bool wanted) {
    if (outgoing.awaits_room != wanted) watch_output(&port, wanted);
    outgoing.awaits_room = wanted;
}

bool link_flush(void) {
    if (!port.writable || outgoing.length == outgoing.postponed) return false;
    bool was_congested = link_congested();
    ssize_t count = write(port.descriptor, outgoing.bytes + outgoing.sent, outgoing.length - outgoing.sent);
    if (count <= 0) {
        await_room(true);
        return port.writable = false;
    }
    outgoing.sent += count;
    if (outgoing.sent < outgoing.length) return true;
    link_discard_unsent();
    await_room(false);
    return was_congested;
}

void link_postpone(void) {
    if (outgoing.latest == 0) outgoing.postponed = outgoing.length;
}

bool link_has_postponed(void) { return outgoing.postponed > 0; }

void link_hurry(void) { outgoing.postponed = 0; }

bool link_congested(void) { return outgoing.length >= CHUNK_BYTES; }

void link_discard_unsent(void) {
    note_use(&used.outgoing, outgoing.length);
    outgoing.sent = outgoing.length = outgoing.postponed = 0;
    port.writable = true;
}

void frame_begin(enum frame_type type, uint64_t id, size_t length) {
    size_t needed = outgoing.length + 2 * (HEADER_BYTES + length) + 2;
    if (needed > outgoing.capacity) {
        /* Large enough for a mapping of its own, which grows without leaving a copy behind. */
        outgoing.capacity = needed + 5 * CHUNK_BYTES;
        outgoing.bytes = realloc(outgoing.bytes, outgoing.capacity);
        if (!outgoing.bytes) die("allocate");
    }
    outgoing.latest = outgoing.length;
    outgoing.postponed = 0;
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

/* A block never ends a frame, so that one which the next connection's padding has filled leaves its frame short. */
void put_bulk(const void *bytes, size_t count) {
    const uint8_t *in = bytes;
    for (; count > BLOCK_BYTES; count -= BLOCK_BYTES, in += BLOCK_BYTES) {
        outgoing.bytes[outgoing.length++] = FRAME_ESCAPE;
        outgoing.bytes[outgoing.length++] = ESCAPED_BLOCK;
        copy_words(outgoing.bytes + outgoing.length, in, BLOCK_BYTES);
        outgoing.length += BLOCK_BYTES;
    }
    put_bytes(in, count);
}

void put_u8(uint8_t value) { put_bytes(&value, sizeof value); }
void put_u32(uint32_t value) { put_bytes(&value, sizeof value); }
void put_u64(uint64_t value) { put_bytes(&value, sizeof value); }

void frame_end(void) { outgoing.bytes[outgoing.length++] = FRAME_END; }
