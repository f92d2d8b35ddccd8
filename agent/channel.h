/* Channels: a process or a TCP connection, with its streams held until the host acknowledges them. */
#pragma once

#include <sys/types.h>

#include "protocol.h"
#include "wire.h"

void channel_handle(enum frame_type type, uint64_t id, struct reader *payload);

/* Moves what can be moved without blocking, and returns whether anything was. */
bool channels_pump(void);

void channels_process_ended(pid_t pid, int wait_status);

/* A new host connection: every channel falls silent until it is attached. Sends WELCOME. */
void channels_greet(uint64_t nonce);

/* A clone: drops the source's execs and unread output, but not its kept commands. */
void channels_start_epoch(void);

/* The channel's running process, or 0. */
pid_t channel_process(uint64_t id);

/* Ends the workload, telling the host whether to boot the VM again. */
void channels_shut_down(bool reboot);
