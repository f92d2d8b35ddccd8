/* The command line: a thin client of the daemon. docs/architecture.md describes the exchange. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { PROTOCOL_VERSION = 1, STATUS_FAILED = 125, MAX_MESSAGE_BYTES = 1024 * 1024 };

/* A message is a type byte, a little-endian 32-bit length, and that many bytes. MessageType.java is the other side. */
enum message_type {
    /* To the daemon. */
    START = 1,
    INPUT = 2,
    INPUT_END = 3,
    SIGNAL = 4,
    RESIZE = 5,
    /* From the daemon. */
    STDOUT = 64,
    STDERR = 65,
    NOTICE = 66,
    MODE = 67,
    INPUT_ACK = 68,
    RESUME_WITH = 69,
    STATUS = 70,
    DONE = 71,
    BEGUN = 72,
};

enum mode { MODE_INPUT = 1, MODE_RAW = 2, MODE_SIGNALS = 4 };

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* daemon.c: finding and starting the daemon of this home. */
int daemon_connect(void); /* -1 if none runs */
int daemon_connect_or_start(void);
_Noreturn void daemon_run_in_foreground(bool replace);
const char *own_build(void);
/* The path of a file of this installation. */
char *installed(const char *file);
pid_t daemon_pid(int connection);
void daemon_await_exit(pid_t daemon);

/* connection.c: messages, on a connection that can be replaced. */
void connection_lock(void);
void connection_unlock(void);
void connection_replace(int descriptor);
void send_message(enum message_type type, const void *head, size_t head_bytes, const void *body, size_t body_bytes);
bool receive_message(enum message_type *type, char **body, uint32_t *length);

/* input.c: standard input, held until acknowledged. input_resend needs the connection's lock. */
void input_start(void);
void input_acknowledged(uint64_t offset);
void input_resend(void);

/* terminal.c: raw mode, window size and signals. */
void terminal_set_mode(unsigned mode);
void terminal_restore(void);
/* Without a terminal, returns false and leaves the size as it is. */
bool terminal_size(uint32_t size[2]);
