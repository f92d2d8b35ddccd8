/* What channel.c shares with kept.c. */
#pragma once

#include "dial.h"
#include "events.h"
#include "phases.h"
#include "ring.h"
#include "spawn.h"

struct output {
    struct watched source;
    struct ring ring;
    uint64_t sent;
    uint64_t limit; /* once the process has ended, what its children write past here is not waited for */
};

struct kept {
    uint64_t serial; /* of its start, and then of its end */
    bool followed;   /* unlike `attached`, this outlasts a break of the link; without it, old output gives way to new */
    struct span note; /* what the host wants to be told about it, while it runs */
};

struct channel {
    struct channel *next;
    uint64_t id;
    enum channel_kind kind;
    unsigned flags;
    pid_t pid, reaper; /* each is 0 once it has ended; the command's also until its reaper has reported it */
    pid_t started_pid;
    pid_t inner_pid; /* as the container knows it */
    bool is_kept;
    struct kept kept;
    struct dialling dialling;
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

extern struct channel *channels;

/* Memory that no child inherits, or NULL. */
uint8_t *channel_map(size_t length);

/* With nothing in it yet, or NULL if there is no room. */
struct channel *channel_create(uint64_t id);

void channel_spawn(struct channel *channel, struct reader *payload);
void channel_attach(struct channel *channel, struct reader *payload);
void channel_resize(const struct channel *channel, struct reader *payload);

/* Kills the command, and what would die with it. */
void channel_kill(const struct channel *channel);
void channel_close(struct channel *channel);
void channel_send_exit(uint64_t id, enum exit_kind kind, uint32_t status, const char *message);
