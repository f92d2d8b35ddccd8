/* What the parts of an exact machine's first process share. docs/architecture.md says how they fit. */
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

#include "../../native/shared/loop.h"
#include "../spawn.h"
#include "../util.h"
#include "../wire.h"
#include "protocol.h"

/* conductor.c */
_Noreturn void conduct(const char *mailbox_address);

/* turns.c */
void turns_open(uint64_t mailbox_address);
/* Adds an event of these fields, and then these bytes, to the guest's next turn. */
void tell(enum event kind, const void *fields, size_t field_bytes, const void *rest, size_t rest_bytes);
bool has_told(void);
/* Ends the guest's turn. The host's is valid until the next call. */
struct reader take_turns(void);

/* timers.c */
struct timer {
    struct handler handler;
    int descriptor;
    uint64_t at;
    void (*rings)(void);
};
/* To a time of monotonic_nanos. Zero stands for never. */
void timer_set(struct timer *timer, uint64_t at);

/* streams.c */
/* Takes over the descriptors. A connection has no process. */
void streams_add(uint32_t id, const struct spawned *spawned);
bool streams_obey(enum order order, struct reader *fields);
void streams_process_ended(pid_t pid, int wait_status);

/* services.c */
bool services_start(struct reader *fields);
bool services_exec(struct reader *fields);
void services_kill(int service);
void services_process_ended(pid_t pid);
/* A file of its cgroup, or with "." the folder. */
int services_open_cgroup(int service, const char *file);

/* sdk.c */
bool sdk_listen(int service);

/* disks.c */
bool disks_add_partition(struct reader *fields);
bool disks_set(struct reader *fields);

/* switch.c */
enum { WORLD = MAX_SERVICES };
/* Makes the interfaces of a plan as network.c reads it, in this process's network namespace, and passes over it. */
bool switch_plug(int service, struct reader *plan);
void switch_unplug(int service);
void switch_set_condition(const struct reader *fields);

/* world.c */
bool world_open(struct reader *fields);
bool world_listens_on(uint16_t port);
void world_answer_query(struct reader *fields);

/* scheduler.c */
bool scheduler_perturb(struct reader *fields);
bool scheduler_hold_thread(struct reader *fields);

/* tracing.c */
enum { UNTIL_RELEASED = -1 };
/* Stops a thread until that time. Returns false if it cannot be stopped, as one that is being debugged. */
bool tracing_stall(int service, pid_t thread, uint64_t until);
void tracing_release(int service);
bool tracing_offset_clock(struct reader *fields);
/* Takes every status that wait gives. */
void tracing_note(pid_t thread, int wait_status);

/* wall_clock.c */
/* What must be remembered between the start and the end of a system call. */
struct call {
    bool is_known;
    uint64_t number, arguments[4];
};
/* For a thread that is stopped at either end of a system call. */
void wall_clock_adjust(pid_t thread, struct call *call, int64_t offset);
