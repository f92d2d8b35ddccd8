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

#include "events.h"
#include "link.h"
#include "phases.h"
#include "reaper.h"
#include "ring.h"
#include "spawn.h"
#include "util.h"

enum { MAX_CHANNELS = 1024, BUFFER_BYTES = 3 * WINDOW_BYTES, TERMINAL_BACKLOG_BYTES = 128 * 1024 };

struct output {
    struct watched source;
    struct ring ring;
    uint64_t sent;
    uint64_t limit; /* once the process has ended, what its children write past here is not waited for */
};

struct channel {
    struct channel *next;
    uint64_t id;
    enum channel_kind kind;
    unsigned flags;
    pid_t pid, reaper; /* each is 0 once it has ended; the command's also until its reaper has reported it */
    pid_t started_pid;
    uint16_t listening_port;
    int terminal_peer;

    struct watched report, from_reaper;
    struct watched sink;
    struct ring input;
    bool input_ended;
    struct output outputs[2];

    bool attached, started, ended;
    bool started_sent, exit_sent;
    enum exit_kind exit_kind;
    struct start_failure outcome;
    struct phases phases;
};

static struct channel *channels;
static unsigned channel_count;

static struct channel *find(uint64_t id) {
    struct channel *channel = channels;
    while (channel && channel->id != id) channel = channel->next;
    return channel;
}

static void send_exit(uint64_t id, enum exit_kind kind, uint32_t status, const char *message) {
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

static void attach(struct channel *channel, struct reader *payload) {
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

static void close_channel(struct channel *channel);

/* A port has one relay, so an older channel is a dead daemon's, and would keep its client waiting. */
static void close_earlier_on(uint16_t port) {
    for (struct channel *channel = channels, *next; channel; channel = next) {
        next = channel->next;
        if (channel->listening_port == port) close_channel(channel);
    }
}

static void open_channel(uint64_t id, struct reader *payload) {
    struct channel *channel = channel_count < MAX_CHANNELS ? calloc(1, sizeof *channel) : NULL;
    uint8_t *buffer =
        channel ? mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (buffer == MAP_FAILED) {
        free(channel);
        send_exit(id, EXIT_NOT_STARTED, STATUS_REFUSED, "the VM has no room for another command");
        return;
    }
    /* No child needs it, and a long-lived one would keep a copy of this command's streams. */
    madvise(buffer, BUFFER_BYTES, MADV_DONTFORK);
    channel->id = id;
    channel->attached = true;
    channel->input.bytes = buffer;
    for (int stream = 0; stream < 2; stream++) {
        struct output *output = &channel->outputs[stream];
        output->ring.bytes = buffer + (stream + 1) * WINDOW_BYTES;
        ring_reset(&output->ring, output->sent = read_u64(payload));
        output->limit = UINT64_MAX;
    }

    struct spawned spawned;
    if (!spawn(payload, &spawned)) {
        channel->ended = true;
        channel->exit_kind = EXIT_NOT_STARTED;
        channel->outcome.status = STATUS_REFUSED;
        strncpy(channel->outcome.message, last_failure(), sizeof channel->outcome.message - 1);
    }
    channel->kind = spawned.kind;
    channel->flags = spawned.flags;
    if (spawned.reaper >= 0) {
        channel->reaper = spawned.pid;
    } else {
        channel->pid = channel->started_pid = spawned.pid;
    }
    channel->listening_port = spawned.listening_port;
    if (spawned.listening_port) close_earlier_on(spawned.listening_port);
    channel->terminal_peer = spawned.terminal_peer;
    channel->started = !channel->ended && spawned.report < 0;
    watch(&channel->report, spawned.report);
    watch(&channel->from_reaper, spawned.reaper);
    watch(&channel->sink, spawned.streams[0]);
    watch(&channel->outputs[0].source, spawned.streams[1]);
    watch(&channel->outputs[1].source, spawned.streams[2]);

    channel->next = channels;
    channels = channel;
    channel_count++;
}

/* Not left to the reaper, which in a clone is frozen: the command must not run another instruction there. */
static void kill_command(const struct channel *channel) {
    if (channel->pid <= 0) return;
    kill(channel->pid, SIGKILL);
    kill(-channel->pid, SIGKILL);
}

static void close_channel(struct channel *channel) {
    if (!channel->ended && !(channel->flags & FLAG_DETACHED)) {
        kill_command(channel);
        if (channel->reaper > 0) reaper_sweep(channel->reaper);
    }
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

void channel_handle(enum frame_type type, uint64_t id, struct reader *payload) {
    struct channel *channel = find(id);
    if (!channel) {
        if (type == OPEN) open_channel(id, payload);
        if (type == ATTACH) send_exit(id, EXIT_UNKNOWN_CHANNEL, 0, "");
        return;
    }
    switch (type) {
    case OPEN:
    case ATTACH:
        attach(channel, payload);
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
    case RESIZE: {
        struct winsize size = {0};
        size.ws_row = read_u32(payload);
        size.ws_col = read_u32(payload);
        if (channel->terminal_peer >= 0) ioctl(channel->terminal_peer, TIOCSWINSZ, &size);
        break;
    }
    case CLOSE:
        close_channel(channel);
        break;
    default:
        break;
    }
}

/* Such a channel starts with the connection that it accepts. */
static bool accept_connection(struct channel *channel) {
    int peer = accept4(channel->report.descriptor, NULL, NULL, SOCK_CLOEXEC);
    if (peer < 0) return channel->report.readable = false;
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    unwatch(&channel->report);
    watch(&channel->sink, peer);
    watch(&channel->outputs[0].source, fcntl(peer, F_DUPFD_CLOEXEC, 0));
    channel->kind = KIND_TCP;
    return channel->started = true;
}

/* The child writes why it could not start, or closes the pipe by reaching exec. */
static bool pump_report(struct channel *channel) {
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
    }
    unwatch(&channel->report);
    return true;
}

static void command_ended(struct channel *channel, int wait_status) {
    channel->pid = 0;
    channel->ended = true;
    if (channel->exit_kind != EXIT_NOT_STARTED) {
        channel->outcome.status = WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    }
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
    struct span room = ring_room(&output->ring);
    if (!output->source.readable || room.length == 0) return false;
    ssize_t count = output->ring.end < output->limit ? read(output->source.descriptor, room.bytes, room.length) : 0;
    if (count < 0 && errno == EAGAIN && !channel->ended) return output->source.readable = false;
    if (count > 0) {
        output->ring.end += count;
    } else {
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
        put_u32(channel->started_pid);
        frame_end();
        moved = channel->started_sent = true;
    }
    moved |= pump_input(channel);
    for (int stream = 0; stream < 2; stream++) {
        moved |= collect_output(channel, &channel->outputs[stream]);
        moved |= send_output(channel, stream);
    }
    if (channel->attached && channel->ended && !channel->exit_sent && channel->report.descriptor < 0 &&
        drained(&channel->outputs[0]) && drained(&channel->outputs[1])) {
        send_exit(channel->id, channel->exit_kind, channel->outcome.status, channel->outcome.message);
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

void channels_greet(uint64_t nonce) {
    frame_begin(WELCOME, nonce, 4 + 8 * channel_count);
    put_u32(PROTOCOL_VERSION);
    for (struct channel *channel = channels; channel; channel = channel->next) {
        channel->attached = false;
        put_u64(channel->id);
    }
    frame_end();
}

void channels_start_epoch(void) {
    for (struct channel *channel = channels, *next; channel; channel = next) {
        next = channel->next;
        /* One that this host has opened already is the clone's own. */
        if (channel->kind != KIND_MAIN && channel->attached) continue;
        if (channel->kind != KIND_MAIN) {
            close_channel(channel);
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
