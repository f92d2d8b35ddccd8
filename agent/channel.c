#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel_state.h"
#include "kept.h"
#include "link.h"
#include "reaper.h"
#include "util.h"

enum { MAX_CHANNELS = 1024, BUFFER_BYTES = 3 * WINDOW_BYTES, TERMINAL_BACKLOG_BYTES = 128 * 1024 };

struct channel *channels;
static unsigned channel_count;

static struct channel *find(uint64_t id) {
    struct channel *channel = channels;
    while (channel && channel->id != id) channel = channel->next;
    return channel;
}

void channel_send_exit(uint64_t id, enum exit_kind kind, uint32_t status, const char *message) {
    frame_begin(EXIT, id, 5 + strlen(message) + 1);
    put_u8(kind);
    put_u32(status);
    put_bytes(message, strlen(message) + 1);
    frame_end();
}

static void acknowledge_input(const struct channel *channel) {
    frame_begin(INPUT_ACK, channel->id, 16);
    put_u64(channel->input.start);
    put_u64(channel->input.end);
    frame_end();
}

void channel_attach(struct channel *channel, struct reader *payload) {
    for (int stream = 0; stream < 2; stream++) {
        struct output *output = &channel->outputs[stream];
        uint64_t from = read_u64(payload);
        output->sent = from < output->ring.start ? output->ring.start
                       : from > output->ring.end ? output->ring.end
                                                 : from;
    }
    channel->attached = true;
    channel->started_sent = channel->exit_sent = false;
    if (channel->input.end > 0) acknowledge_input(channel);
}

/* A port has one relay, so an older channel is a dead daemon's, and would keep its client waiting. */
static void close_earlier_on(uint16_t port) {
    for (struct channel *channel = channels, *next; channel; channel = next) {
        next = channel->next;
        if (channel->listening_port == port) channel_close(channel);
    }
}

/* No child needs this memory, and a long-lived one would keep a copy of another command's streams in it. */
uint8_t *channel_map(size_t length) {
    uint8_t *bytes = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) return NULL;
    madvise(bytes, length, MADV_DONTFORK);
    return bytes;
}

struct channel *channel_create(uint64_t id) {
    struct channel *channel = channel_count < MAX_CHANNELS ? malloc(sizeof *channel) : NULL;
    uint8_t *buffer = channel ? channel_map(BUFFER_BYTES) : NULL;
    if (!buffer) {
        free(channel);
        return NULL;
    }
    const struct watched none = {.descriptor = -1};
    *channel = (struct channel){.next = channels,
                                .id = id,
                                .attached = true,
                                .terminal_peer = -1,
                                .report = none,
                                .from_reaper = none,
                                .sink = none,
                                .input.bytes = buffer};
    for (int stream = 0; stream < 2; stream++) {
        channel->outputs[stream] =
            (struct output){.source = none, .ring.bytes = buffer + (stream + 1) * WINDOW_BYTES, .limit = UINT64_MAX};
    }
    channel_count++;
    return channels = channel;
}

static void fail_to_start(struct channel *channel, uint32_t status) {
    channel->ended = true;
    channel->exit_kind = EXIT_NOT_STARTED;
    channel->outcome.status = status;
    strncpy(channel->outcome.message, last_failure(), sizeof channel->outcome.message - 1);
}

void channel_spawn(struct channel *channel, struct reader *payload) {
    struct spawned spawned;
    if (!spawn(payload, &spawned)) fail_to_start(channel, STATUS_REFUSED);
    channel->kind = spawned.kind;
    channel->flags = spawned.flags;
    if (spawned.reaper >= 0) {
        channel->reaper = spawned.pid;
    } else {
        channel->pid = channel->started_pid = spawned.pid;
    }
    if (spawned.listening_port) close_earlier_on(spawned.listening_port);
    channel->listening_port = spawned.listening_port;
    channel->terminal_peer = spawned.terminal_peer;
    channel->started = !channel->ended && spawned.report < 0;
    watch(&channel->report, spawned.report);
    watch(&channel->from_reaper, spawned.reaper);
    watch(&channel->sink, spawned.streams[0]);
    watch(&channel->outputs[0].source, spawned.streams[1]);
    watch(&channel->outputs[1].source, spawned.streams[2]);
}

static void dial_on(struct channel *channel) {
    unwatch(&channel->report);
    int peer = dial_next(&channel->dialling);
    watch(&channel->report, peer);
    if (peer >= 0) return;
    fail("connect to port %u", channel->dialling.port);
    fail_to_start(channel, errno == ECONNREFUSED ? REFUSAL_UNAVAILABLE : REFUSAL_EXHAUSTED);
}

static void open_channel(uint64_t id, struct reader *payload) {
    uint64_t from[2];
    for (int stream = 0; stream < 2; stream++) from[stream] = read_u64(payload);
    struct reader after_kind = *payload;
    enum channel_kind kind = read_u8(&after_kind);
    if (kind == KIND_KEPT) return kept_start(id, &after_kind);
    if (kind == KIND_FOLLOW) return kept_follow(id, &after_kind);
    if (kind == KIND_FEED) return kept_feed(id, &after_kind);

    struct channel *channel = channel_create(id);
    if (!channel) {
        return channel_send_exit(id, EXIT_NOT_STARTED, kind == KIND_DIAL ? REFUSAL_EXHAUSTED : STATUS_REFUSED,
                                 "the VM has no room for another command");
    }
    for (int stream = 0; stream < 2; stream++)
        ring_reset(&channel->outputs[stream].ring, channel->outputs[stream].sent = from[stream]);
    if (kind != KIND_DIAL) return channel_spawn(channel, payload);
    channel->kind = KIND_DIAL;
    channel->dialling.port = read_u32(&after_kind);
    dial_on(channel);
}

/* Not left to the reaper, which in a clone is frozen: the command must not run another instruction there. */
static void kill_command(const struct channel *channel) {
    if (channel->pid <= 0) return;
    kill(channel->pid, SIGKILL);
    kill(-channel->pid, SIGKILL);
}

void channel_kill(const struct channel *channel) {
    kill_command(channel);
    if (channel->reaper > 0) reaper_sweep(channel->reaper);
}

void channel_close(struct channel *channel) {
    if (!channel->ended && !(channel->flags & FLAG_DETACHED)) channel_kill(channel);
    if (channel->is_kept) kept_ended(channel);
    unwatch(&channel->report);
    unwatch(&channel->from_reaper);
    unwatch(&channel->sink);
    unwatch(&channel->outputs[0].source);
    unwatch(&channel->outputs[1].source);
    close_descriptor(&channel->terminal_peer);
    ring_reset(&channel->input, 0);
    for (int stream = 0; stream < 2; stream++) ring_reset(&channel->outputs[stream].ring, 0);
    munmap(channel->input.bytes, BUFFER_BYTES);

    struct channel **link = &channels;
    while (*link != channel) link = &(*link)->next;
    *link = channel->next;
    channel_count--;
    explicit_bzero(channel, sizeof *channel);
    free(channel);
}

/* The host repeats input after a break, so whatever is already held is skipped. */
static void accept_input(struct channel *channel, struct reader *payload) {
    struct ring *ring = &channel->input;
    uint64_t offset = read_u64(payload);
    /* After a reboot, an attached client carries on from its own offset. */
    if (offset > ring->end && ring->start == ring->end) ring_reset(ring, offset);
    if (offset > ring->end || !read_bytes(payload, ring->end - offset)) return;
    for (struct span room = ring_room(ring); payload->left && room.length; room = ring_room(ring)) {
        size_t count = payload->left < room.length ? payload->left : room.length;
        memcpy(room.bytes, read_bytes(payload, count), count);
        ring->end += count;
    }
}

void channel_resize(const struct channel *channel, struct reader *payload) {
    struct winsize size = read_terminal_size(payload);
    if (channel->terminal_peer >= 0) ioctl(channel->terminal_peer, TIOCSWINSZ, &size);
}

void channel_handle(enum frame_type type, uint64_t id, struct reader *payload) {
    struct channel *channel = find(id);
    if (!channel) {
        if (type == OPEN) open_channel(id, payload);
        if (type == ATTACH) channel_send_exit(id, EXIT_UNKNOWN_CHANNEL, 0, "");
        return;
    }
    switch (type) {
    case OPEN:
    case ATTACH:
        channel_attach(channel, payload);
        break;
    case INPUT:
        accept_input(channel, payload);
        break;
    case INPUT_END:
        channel->input_ended = true;
        break;
    case OUTPUT_ACK: {
        struct output *output = &channel->outputs[read_u8(payload) & 1];
        ring_release(&output->ring, read_u64(payload));
        if (output->sent < output->ring.start) output->sent = output->ring.start;
        break;
    }
    case RESIZE:
        channel_resize(channel, payload);
        break;
    case CLOSE:
        /* A kept command stays until the host says that somebody has had its exit status. */
        if (channel->is_kept && channel->started && !read_u8(payload)) {
            channel->attached = channel->kept.followed = false;
        } else {
            channel_close(channel);
        }
        break;
    default:
        break;
    }
}

/* A channel that accepts or dials starts with the connection that it gets. */
static bool take_connection(struct channel *channel, int peer) {
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    unwatch(&channel->report);
    watch(&channel->sink, peer);
    watch(&channel->outputs[0].source, fcntl(peer, F_DUPFD_CLOEXEC, 0));
    channel->kind = KIND_TCP;
    return channel->started = true;
}

static bool accept_connection(struct channel *channel) {
    int peer = accept4(channel->report.descriptor, NULL, NULL, SOCK_CLOEXEC);
    return peer < 0 ? (channel->report.readable = false) : take_connection(channel, peer);
}

static bool pump_dialling(struct channel *channel) {
    if (!channel->report.writable) return false;
    int error = 0;
    getsockopt(channel->report.descriptor, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    int peer = error ? -1 : fcntl(channel->report.descriptor, F_DUPFD_CLOEXEC, 0);
    if (peer >= 0) return take_connection(channel, peer);
    dial_on(channel);
    return true;
}

static bool pump_reaper(struct channel *channel);

/* The child writes why it could not start, or closes the pipe by reaching exec. */
static bool pump_report(struct channel *channel) {
    if (channel->kind == KIND_DIAL) return pump_dialling(channel);
    if (!channel->report.readable) return false;
    if (channel->kind == KIND_ACCEPT) return accept_connection(channel);
    struct start_failure failure;
    ssize_t count = read(channel->report.descriptor, &failure, sizeof failure);
    if (count < 0) return channel->report.readable = false;
    if (count == sizeof channel->phases) {
        memcpy(&channel->phases, &failure, count);
        if (channel->phases.count > MAX_PHASES) channel->phases.count = 0;
        return true;
    }
    if (count == sizeof failure) {
        channel->exit_kind = EXIT_NOT_STARTED;
        channel->outcome = failure;
        explicit_bzero(&failure, sizeof failure);
    } else {
        channel->started = phase_end(&channel->phases, "execute");
        /* The reaper has reported the pid by now, though its event may be yet to come. */
        channel->from_reaper.readable = channel->from_reaper.descriptor >= 0;
        pump_reaper(channel);
    }
    unwatch(&channel->report);
    return true;
}

static void command_ended(struct channel *channel, int wait_status) {
    channel->pid = 0;
    channel->ended = true;
    if (channel->exit_kind != EXIT_NOT_STARTED) channel->outcome.status = exit_status(wait_status);
    /* Only reboot(2) can end a PID namespace's first process with SIGHUP. */
    if (channel->kind == KIND_MAIN && WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGHUP) {
        channel->exit_kind = EXIT_REBOOT;
    }
    for (int stream = 0; stream < 2; stream++) {
        struct output *output = &channel->outputs[stream];
        if (output->source.descriptor < 0) continue;
        int pending = TERMINAL_BACKLOG_BYTES;
        if (!(channel->flags & FLAG_TERMINAL)) ioctl(output->source.descriptor, FIONREAD, &pending);
        output->limit = output->ring.end + pending;
        output->source.readable = true;
    }
}

static bool pump_reaper(struct channel *channel) {
    struct reaper_report report;
    if (!channel->from_reaper.readable || !reaper_read(channel->from_reaper.descriptor, &report))
        return channel->from_reaper.readable = false;
    if (report.ended) {
        unwatch(&channel->from_reaper);
        command_ended(channel, report.wait_status);
    } else {
        channel->pid = channel->started_pid = report.command;
        channel->inner_pid = report.inner_pid;
    }
    return true;
}

static bool pump_input(struct channel *channel) {
    struct span held = ring_held(&channel->input, channel->input.start);
    if (held.length == 0) {
        if (channel->input_ended && channel->sink.descriptor >= 0) {
            if (channel->kind == KIND_TCP) shutdown(channel->sink.descriptor, SHUT_WR);
            unwatch(&channel->sink);
        }
        return false;
    }
    ssize_t count = held.length; /* input that nobody reads any more is dropped */
    if (channel->sink.descriptor >= 0) {
        if (!channel->sink.writable) return false;
        count = write(channel->sink.descriptor, held.bytes, held.length);
        if (count < 0 && errno == EAGAIN) return channel->sink.writable = false;
        if (count < 0) {
            unwatch(&channel->sink);
            return true;
        }
    }
    ring_release(&channel->input, channel->input.start + count);
    if (channel->attached) acknowledge_input(channel);
    return true;
}

static bool collect_output(struct channel *channel, struct output *output) {
    if (!output->source.readable) return false;
    if (channel->is_kept && !channel->kept.followed && ring_room(&output->ring).length == 0)
        ring_release(&output->ring, output->ring.start + CHUNK_BYTES);
    struct span room = ring_room(&output->ring);
    if (room.length == 0) return false;
    ssize_t count = output->ring.end < output->limit ? read(output->source.descriptor, room.bytes, room.length) : 0;
    if (count < 0 && errno == EAGAIN && !channel->ended) return output->source.readable = false;
    if (count > 0) {
        output->ring.end += count;
    } else {
        if (count < 0 && channel->kind == KIND_TCP) channel->outcome.status = REFUSAL_FAILED;
        unwatch(&output->source);
        channel->ended |= channel->kind == KIND_TCP;
    }
    return true;
}

static bool send_output(struct channel *channel, int stream) {
    struct output *output = &channel->outputs[stream];
    struct span held = ring_held(&output->ring, output->sent);
    if (!channel->attached || held.length == 0 || link_congested()) return false;
    size_t count = held.length < CHUNK_BYTES ? held.length : CHUNK_BYTES;
    frame_begin(OUTPUT, channel->id, 9 + count);
    put_u8(stream);
    put_u64(output->sent);
    put_bytes(held.bytes, count);
    frame_end();
    output->sent += count;
    return true;
}

static bool drained(const struct output *output) {
    return output->source.descriptor < 0 && output->sent == output->ring.end;
}

static bool pump(struct channel *channel) {
    bool moved = pump_reaper(channel);
    moved |= pump_report(channel);
    if (channel->attached && channel->started && !channel->started_sent) {
        frame_begin(STARTED, channel->id, phases_bytes(&channel->phases) + 4);
        phases_put(&channel->phases);
        put_u32(channel->is_kept ? channel->inner_pid : channel->started_pid);
        frame_end();
        moved = channel->started_sent = true;
    }
    moved |= pump_input(channel);
    for (int stream = 0; stream < 2; stream++) {
        moved |= collect_output(channel, &channel->outputs[stream]);
        moved |= send_output(channel, stream);
    }
    if (channel->is_kept && channel->ended) kept_ended(channel);
    if (channel->attached && channel->ended && !channel->exit_sent && channel->report.descriptor < 0 &&
        drained(&channel->outputs[0]) && drained(&channel->outputs[1])) {
        channel_send_exit(channel->id, channel->exit_kind, channel->outcome.status, channel->outcome.message);
        moved = channel->exit_sent = true;
    }
    return moved;
}

bool channels_pump(void) {
    bool moved = false;
    for (struct channel *channel = channels; channel; channel = channel->next) moved |= pump(channel);
    /* The first channel to fill the link would starve the rest, so they take turns at being first. */
    if (link_congested() && channels && channels->next) {
        struct channel *first = channels, *last = channels;
        while (last->next) last = last->next;
        channels = first->next;
        last->next = first;
        first->next = NULL;
    }
    return moved;
}

void channels_process_ended(pid_t pid, int wait_status) {
    struct channel *channel = channels;
    while (channel && channel->pid != pid && channel->reaper != pid) channel = channel->next;
    if (!channel) return;
    if (channel->reaper == pid) {
        channel->reaper = 0;
        channel->from_reaper.readable = channel->from_reaper.descriptor >= 0;
        while (pump_reaper(channel)) continue;
        if (channel->ended) return;
        /* The reaper was killed, so no other status will come. */
        kill_command(channel);
    }
    command_ended(channel, wait_status);
}

/* A host closes or attaches to each channel that it is told of. */
static bool is_announced(const struct channel *channel) { return !channel->is_kept || channel->kept.followed; }

void channels_greet(uint64_t nonce) {
    unsigned announced = 0;
    for (struct channel *channel = channels; channel; channel = channel->next) announced += is_announced(channel);
    frame_begin(WELCOME, nonce, 4 + 8 * announced);
    put_u32(PROTOCOL_VERSION);
    for (struct channel *channel = channels; channel; channel = channel->next) {
        channel->attached = false;
        if (is_announced(channel)) put_u64(channel->id);
    }
    frame_end();
}

void channels_start_epoch(void) {
    for (struct channel *channel = channels, *next; channel; channel = next) {
        next = channel->next;
        /* One that this host has opened already is the clone's own. */
        if (channel->is_kept || (channel->kind != KIND_MAIN && channel->attached)) continue;
        if (channel->kind != KIND_MAIN) {
            channel_close(channel);
            continue;
        }
        ring_reset(&channel->input, 0);
        for (int stream = 0; stream < 2; stream++) {
            struct output *output = &channel->outputs[stream];
            if (output->limit != UINT64_MAX) output->limit = 0;
            ring_reset(&output->ring, output->sent = 0);
        }
    }
}

pid_t channel_process(uint64_t id) {
    struct channel *channel = find(id);
    return channel ? spawn_addressee(channel->pid) : 0;
}

void channels_shut_down(bool reboot) {
    struct channel *main = find(MAIN_CHANNEL);
    if (!main || main->pid <= 0) return;
    if (reboot) main->exit_kind = EXIT_REBOOT;
    kill(spawn_addressee(main->pid), SIGKILL);
}
