/*
 * Kept commands: channels that outlive their hosts, and live on in clones. The host names one by its pid in the
 * container. GuestKeptCommands.java is its side.
 */
#pragma once

#include <stdint.h>

#include "channel_state.h"
#include "wire.h"

/* Each of these opens a channel of its kind, or answers with a refusal. */
void kept_start(uint64_t id, struct reader *payload);
void kept_follow(uint64_t id, struct reader *payload);
void kept_feed(uint64_t id, struct reader *payload);

/* Replies with the lowest pid of a running one above the given one, and its note. It may be asked twice. */
void kept_describe(uint64_t request, struct reader *payload);

/* Carries out a kept_action, and returns a refusal or zero. */
uint32_t kept_control(struct reader *payload);

/* Lets go of what only a running command needs. */
void kept_ended(struct channel *channel);

/* For a new host: whoever followed them is gone. */
void kept_unfollow_all(void);
