#include "kept.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "link.h"
#include "util.h"

enum { MAX_RUNNING = 256, MAX_ENDED = 32 };

static uint64_t serial;

static bool is_running(const struct channel *channel) {
    return channel->is_kept && channel->started && !channel->ended;
}

/* A pid can come again, so of those that have it this is the newest. */
static struct channel *find(pid_t pid) {
    struct channel *found = NULL;
    for (struct channel *channel = channels; channel; channel = channel->next) {
        if (channel->is_kept && channel->started && channel->inner_pid == pid &&
            (!found || channel->kept.serial > found->kept.serial))
            found = channel;
    }
    return found;
}

static void send_refusal(uint64_t id, enum refusal refusal) { channel_send_exit(id, EXIT_NOT_STARTED, refusal, ""); }

static unsigned count_running(void) {
    unsigned running = 0;
    for (struct channel *channel = channels; channel; channel = channel->next)
        running += channel->is_kept && !channel->ended;
    return running;
}

/* The oldest outcome that nobody has come for, if there are too many of those. */
static struct channel *surplus(void) {
    unsigned ended = 0;
    struct channel *oldest = NULL;
    for (struct channel *channel = channels; channel; channel = channel->next) {
        if (!channel->is_kept || !channel->ended || channel->kept.followed) continue;
        ended++;
        if (!oldest || channel->kept.serial < oldest->kept.serial) oldest = channel;
    }
    return ended > MAX_ENDED ? oldest : NULL;
}

void kept_start(uint64_t id, struct reader *payload) {
    size_t length = read_u32(payload);
    const void *note = read_bytes(payload, length);
    if (!note || length == 0) return send_refusal(id, REFUSAL_INVALID);
    for (struct channel *oldest; (oldest = surplus());) channel_close(oldest);
    if (count_running() >= MAX_RUNNING) return send_refusal(id, REFUSAL_EXHAUSTED);
    uint8_t *copy = channel_map(length);
    struct channel *channel = copy ? channel_create(id) : NULL;
    if (!channel) {
        if (copy) munmap(copy, length);
        return send_refusal(id, REFUSAL_EXHAUSTED);
    }
    channel->is_kept = true;
    channel->kept = (struct kept){.serial = ++serial, .followed = true, .note = {memcpy(copy, note, length), length}};
    channel_spawn(channel, payload);
}

/* Under its new id, no frame that was on its way to an earlier follower can be taken for this one's. */
void kept_follow(uint64_t id, struct reader *payload) {
    struct channel *channel = find(read_u32(payload));
    if (!channel) return send_refusal(id, REFUSAL_NOT_FOUND);
    if (channel->kept.followed) channel_send_exit(channel->id, EXIT_UNKNOWN_CHANNEL, 0, "");
    channel->id = id;
    channel->kept.followed = true;
    channel_attach(channel, &(struct reader){0});
}

/* Input has a channel of its own, so that it needs nobody to read the output. */
void kept_feed(uint64_t id, struct reader *payload) {
    struct channel *command = find(read_u32(payload));
    if (!command || command->ended) return send_refusal(id, REFUSAL_NOT_FOUND);
    if (command->sink.descriptor < 0) return send_refusal(id, REFUSAL_CONFLICT);
    int sink = fcntl(command->sink.descriptor, F_DUPFD_CLOEXEC, 0);
    struct channel *feed = sink < 0 ? NULL : channel_create(id);
    if (!feed) {
        close_descriptor(&sink);
        return send_refusal(id, REFUSAL_EXHAUSTED);
    }
    feed->kind = KIND_FEED;
    feed->inner_pid = command->inner_pid;
    feed->started = true;
    watch(&feed->sink, sink);
}

void kept_describe(uint64_t request, struct reader *payload) {
    pid_t above = read_u32(payload);
    const struct channel *next = NULL;
    for (const struct channel *channel = channels; channel; channel = channel->next) {
        if (is_running(channel) && channel->inner_pid > above && (!next || channel->inner_pid < next->inner_pid))
            next = channel;
    }
    frame_begin(REPLY, request, 6 + (next ? next->kept.note.length : 0));
    put_u8(false);
    put_u32(next ? next->inner_pid : 0);
    put_u8('\0');
    if (next) put_bytes(next->kept.note.bytes, next->kept.note.length);
    frame_end();
}

uint32_t kept_control(struct reader *payload) {
    struct channel *channel = find(read_u32(payload));
    if (!channel || channel->ended) return REFUSAL_NOT_FOUND;
    bool has_terminal = channel->flags & FLAG_TERMINAL;
    switch (read_u8(payload)) {
    case KEPT_SIGNAL: {
        int signal = read_u32(payload);
        if (signal == SIGKILL) {
            channel_kill(channel);
        } else if (channel->pid > 0) {
            kill(channel->pid, signal);
        }
        return 0;
    }
    case KEPT_RESIZE:
        if (!has_terminal) return REFUSAL_CONFLICT;
        channel_resize(channel, payload);
        return 0;
    case KEPT_CLOSE_INPUT:
        if (has_terminal) return REFUSAL_CONFLICT;
        unwatch(&channel->sink);
        return 0;
    default:
        return REFUSAL_UNSUPPORTED;
    }
}

void kept_ended(struct channel *channel) {
    struct span *note = &channel->kept.note;
    if (!note->length) return;
    explicit_bzero(note->bytes, note->length);
    munmap(note->bytes, note->length);
    *note = (struct span){0};
    unwatch(&channel->sink);
    channel->kept.serial = ++serial;
    for (struct channel *feed = channels; feed; feed = feed->next) {
        if (feed->kind != KIND_FEED || feed->inner_pid != channel->inner_pid) continue;
        unwatch(&feed->sink);
        feed->ended = true;
    }
}

void kept_unfollow_all(void) {
    for (struct channel *channel = channels; channel; channel = channel->next) channel->kept.followed = false;
}
