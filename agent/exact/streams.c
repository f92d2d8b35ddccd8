/* Carries the bytes of processes and connections, and tells their ends. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../reaper.h"
#include "exact.h"

/* The three standard streams, the reaper's reports, and the one that ends when the command has started. */
enum { REPORTS = 3, START = 4, ENDS = 5 };

struct end {
    struct handler handler;
    struct channel *channel;
    int descriptor;
};

static struct channel {
    struct channel *next;
    uint32_t id;
    struct spawned spawned;
    struct end ends[ENDS];
    uint8_t *input;
    size_t input_bytes, input_written;
    bool input_ended;
} *channels;

static void close_end(struct end *end) {
    if (end->descriptor >= 0) loop_unwatch(end->descriptor);
    close_descriptor(&end->descriptor);
}

static void forget(struct channel *channel) {
    struct channel **link = &channels;
    while (*link != channel) link = &(*link)->next;
    *link = channel->next;
    for (int i = 0; i < ENDS; i++) close_end(&channel->ends[i]);
    close_descriptor(&channel->spawned.terminal_peer);
    free(channel->input);
    free(channel);
}

static void tell_output(const struct channel *channel, int stream, const void *bytes, size_t count) {
    struct __attribute__((packed)) {
        uint32_t id;
        uint8_t stream;
    } fields = {channel->id, stream};
    tell(EVENT_OUTPUT, &fields, sizeof fields, bytes, count);
}

/* Takes all that a pipe can hold. Returns false at the end of the stream. */
static bool pass_output(struct channel *channel, int stream) {
    static uint8_t bytes[1 << 20];
    ssize_t count = read(channel->ends[stream].descriptor, bytes, sizeof bytes);
    if (count > 0) tell_output(channel, stream, bytes, count);
    return count > 0;
}

/* Returns false if there is none. */
static bool pass_start_failure(const struct channel *channel) {
    struct start_failure failure;
    if (read(channel->ends[START].descriptor, &failure, sizeof failure) != sizeof failure) return false;
    size_t length = strnlen(failure.message, sizeof failure.message - 1);
    failure.message[length] = '\n';
    tell_output(channel, STDERR_FILENO, failure.message, length + 1);
    return true;
}

static void finish(struct channel *channel, int wait_status) {
    pass_output(channel, STDOUT_FILENO);
    pass_output(channel, STDERR_FILENO);
    pass_start_failure(channel);
    uint32_t fields[] = {channel->id, exit_status(wait_status)};
    tell(EVENT_ENDED, fields, sizeof fields, NULL, 0);
    forget(channel);
}

static void write_input(struct channel *channel) {
    struct end *end = &channel->ends[STDIN_FILENO];
    if (end->descriptor < 0) return;
    size_t left = channel->input_bytes - channel->input_written;
    ssize_t count = left ? write(end->descriptor, channel->input + channel->input_written, left) : 0;
    if (count > 0) channel->input_written += count;
    if (count >= 0 ? (size_t)count < left : errno == EAGAIN) {
        loop_watch(end->descriptor, &end->handler, EPOLLOUT);
        return;
    }
    channel->input_bytes = channel->input_written = 0;
    loop_unwatch(end->descriptor);
    if (count >= 0 && !channel->input_ended) return;
    if (!channel->spawned.pid) shutdown(end->descriptor, SHUT_WR);
    close_end(end);
}

static void ready(struct handler *self) {
    struct end *end = (struct end *)self;
    struct channel *channel = end->channel;
    int index = end - channel->ends;
    struct reaper_report report;
    if (index == STDIN_FILENO) {
        write_input(channel);
    } else if (index == START) {
        if (!pass_start_failure(channel) && channel->id < MAX_SERVICES) tell(EVENT_STARTED, &channel->id, 4, NULL, 0);
        close_end(end);
    } else if (index == REPORTS) {
        if (!reaper_read(end->descriptor, &report)) {
            close_end(end);
        } else if (report.ended) {
            finish(channel, report.wait_status);
        }
    } else if (!pass_output(channel, index)) {
        close_end(end);
        /* The peer may still wait for its answer, so the host drops the connection. */
        if (!channel->spawned.pid) tell(EVENT_ENDED, (uint32_t[]){channel->id, 0}, 8, NULL, 0);
    }
}

void streams_add(uint32_t id, const struct spawned *spawned) {
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel) die("allocate");
    *channel = (struct channel){.next = channels, .id = id, .spawned = *spawned};
    channels = channel;
    for (int i = 0; i < ENDS; i++) {
        struct end *end = &channel->ends[i];
        *end = (struct end){{ready},
                            channel,
                            i == START     ? spawned->report
                            : i == REPORTS ? spawned->reaper
                                           : spawned->streams[i]};
        if (end->descriptor < 0) continue;
        fcntl(end->descriptor, F_SETFL, O_NONBLOCK);
        if (i != STDIN_FILENO) loop_watch(end->descriptor, &end->handler, EPOLLIN);
    }
}

static void add_input(struct channel *channel, const struct reader *bytes) {
    if (channel->ends[STDIN_FILENO].descriptor < 0 || !bytes->left) return;
    if (!(channel->input = realloc(channel->input, channel->input_bytes + bytes->left))) die("allocate");
    memcpy(channel->input + channel->input_bytes, bytes->at, bytes->left);
    channel->input_bytes += bytes->left;
}

bool streams_obey(enum order order, struct reader *fields) {
    uint32_t id = read_u32(fields);
    struct channel *channel = channels;
    while (channel && channel->id != id) channel = channel->next;
    if (!channel) return true;
    if (order == ORDER_RESIZE) {
        struct winsize size = read_terminal_size(fields);
        ioctl(channel->spawned.terminal_peer, TIOCSWINSZ, &size);
    } else if (order == ORDER_DROP) {
        if (channel->spawned.pid) reaper_sweep(channel->spawned.pid);
        forget(channel);
    } else {
        add_input(channel, fields);
        channel->input_ended |= order == ORDER_CLOSE_INPUT;
        write_input(channel);
    }
    return true;
}

void streams_process_ended(pid_t pid, int wait_status) {
    struct channel *channel = channels;
    while (channel && channel->spawned.pid != pid) channel = channel->next;
    if (!channel) return;
    struct reaper_report report;
    while (reaper_read(channel->ends[REPORTS].descriptor, &report)) {
        if (report.ended) wait_status = report.wait_status;
    }
    finish(channel, wait_status);
}
