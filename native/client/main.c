#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

/* When this process began, for a trace. */
static uint64_t began;
static const char *build;

enum { MAX_REFUSALS = 50, RESUMED = 8 };

/* Counted texts, each ended by a zero byte. */
struct texts {
    char *bytes;
    size_t length;
};

static struct texts resume_arguments;
static uint64_t delivered[2];
static int status = -1;
static bool begun;

void fail(const char *format, ...) {
    terminal_restore();
    va_list arguments;
    va_start(arguments, format);
    dprintf(STDERR_FILENO, "ramet: ");
    vdprintf(STDERR_FILENO, format, arguments);
    dprintf(STDERR_FILENO, "\n");
    va_end(arguments);
    _exit(STATUS_FAILED);
}

static void put_texts(FILE *out, char **texts) {
    uint32_t count = 0;
    while (texts[count]) count++;
    fwrite(&count, sizeof count, 1, out);
    for (; *texts; texts++) fwrite(*texts, strlen(*texts) + 1, 1, out);
}

/* With no arguments, sends those that the daemon gave for resuming. */
static void send_start(int connection, char **arguments) {
    struct {
        uint32_t version, terminals, size[2];
        uint64_t delivered[2];
    } head = {.version = PROTOCOL_VERSION, .delivered = {delivered[0], delivered[1]}};
    for (int stream = 0; stream < 3; stream++) head.terminals |= isatty(stream) << stream;
    if (!arguments) head.terminals |= RESUMED;
    terminal_size(head.size);

    struct texts body;
    FILE *out = open_memstream(&body.bytes, &body.length);
    if (!out) fail("out of memory");
    char *directory = getcwd(NULL, 0);
    put_texts(out, (char *[]){directory ? directory : "/", NULL});
    put_texts(out, environ);
    if (arguments) {
        put_texts(out, arguments);
    } else {
        fwrite(resume_arguments.bytes, resume_arguments.length, 1, out);
    }
    fwrite(&(uint32_t){getpid()}, sizeof(uint32_t), 1, out);
    fwrite(&began, sizeof began, 1, out);
    fwrite(build, strlen(build) + 1, 1, out);
    fclose(out);

    connection_lock();
    connection_replace(connection);
    send_message(START, &head, sizeof head, body.bytes, body.length);
    input_resend();
    connection_unlock();
    free(body.bytes);
    free(directory);
}

static void write_out(int stream, const char *bytes, size_t count) {
    while (count > 0) {
        ssize_t written = write(stream, bytes, count);
        if (written >= 0) {
            bytes += written;
            count -= written;
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){.fd = stream, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE) {
            terminal_restore();
            signal(SIGPIPE, SIG_DFL);
            raise(SIGPIPE);
            _exit(128 + SIGPIPE);
        } else {
            fail("cannot write the output: %s", strerror(errno));
        }
    }
}

static uint64_t number_in(const char *body, uint32_t length) {
    uint64_t number = 0;
    memcpy(&number, body, length < sizeof number ? length : sizeof number);
    return number;
}

/* Returns when the command is done or the connection breaks. */
static void serve_connection(void) {
    enum message_type type;
    char *body;
    uint32_t length;
    while (receive_message(&type, &body, &length) && type != DONE) {
        switch (type) {
        case STDOUT:
        case STDERR:
            write_out(type == STDOUT ? STDOUT_FILENO : STDERR_FILENO, body, length);
            delivered[type == STDERR] += length;
            break;
        case NOTICE:
            write_out(STDERR_FILENO, body, length);
            break;
        case MODE:
            terminal_set_mode(number_in(body, length));
            break;
        case INPUT_ACK:
            input_acknowledged(number_in(body, length));
            break;
        case RESUME_WITH:
            resume_arguments = (struct texts){realloc(resume_arguments.bytes, length), length};
            if (!resume_arguments.bytes) fail("out of memory");
            memcpy(resume_arguments.bytes, body, length);
            break;
        case BEGUN:
            begun = true;
            break;
        case STATUS:
            status = number_in(body, length);
            break;
        default:
            break;
        }
    }
}

static int run_command(int connection, char **arguments) {
    send_start(connection, arguments);
    int refusals = 0;
    for (serve_connection(); status < 0; serve_connection()) {
        /* A daemon that was on its way out never began the command, so the next one can. */
        if (begun ? !resume_arguments.bytes : ++refusals > MAX_REFUSALS)
            fail("the daemon went away during the command; \"ramet ls -a\" shows where things stand");
        usleep(20000); /* a dying daemon's socket may still accept */
        send_start(daemon_connect_or_start(), begun ? NULL : arguments);
    }
    terminal_restore();
    return status;
}

/* These verbs are about the daemon's own life, so they must not start one as a side effect. */
static int run_daemon_verb(char **arguments) {
    const char *verb = arguments[1];
    bool replace = arguments[2] && strcmp(arguments[2], "--replace") == 0;
    if (strcmp(verb, "run") == 0 && !arguments[2 + replace]) daemon_run_in_foreground(replace);
    bool stop = strcmp(verb, "stop") == 0 && !arguments[2];
    bool query = strcmp(verb, "status") == 0 && (!arguments[2] || strcmp(arguments[2], "--json") == 0);
    if (!stop && !query) return run_command(daemon_connect_or_start(), arguments);

    int connection = daemon_connect();
    if (connection < 0 && query) fail("no daemon is running; any other command starts one");
    if (connection < 0) return 0;
    pid_t daemon = daemon_pid(connection);
    run_command(connection, arguments);
    if (stop && status == 0) daemon_await_exit(daemon);
    return status;
}

static bool has_option(char **arguments, const char *option) {
    while (*arguments && strcmp(*arguments, option) != 0) arguments++;
    return *arguments;
}

/* It asks, and runs sudo, on the caller's terminal, which the daemon does not have. */
static _Noreturn void fix_host(char **doctor_arguments) {
    char *script = doctor_arguments[0] = installed("libexec/fix-host");
    execv(script, doctor_arguments);
    fail("cannot run %s: %s", script, strerror(errno));
}

int main(int count, char **arguments) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    began = now.tv_sec * 1000000000ULL + now.tv_nsec;
    /* A closed standard stream must not be taken over by the socket. */
    for (int stream = 0; stream < 3; stream++) {
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return STATUS_FAILED;
    }
    if (count > 2 && strcmp(arguments[1], "doctor") == 0 && has_option(arguments, "--fix") &&
        !has_option(arguments, "--help"))
        fix_host(arguments + 1);
    signal(SIGPIPE, SIG_IGN);
    build = own_build();
    if (count > 2 && strcmp(arguments[1], "daemon") == 0) return run_daemon_verb(arguments + 1);
    return run_command(daemon_connect_or_start(), arguments + 1);
}
