#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "client.h"

static struct termios original;
static _Atomic bool raw, forwarding;
static sigset_t handled;

bool terminal_size(uint32_t size[2]) {
    struct winsize window;
    for (int stream = 0; stream < 3; stream++) {
        if (ioctl(stream, TIOCGWINSZ, &window) < 0) continue;
        size[0] = window.ws_row;
        size[1] = window.ws_col;
        return true;
    }
    return false;
}

void terminal_restore(void) {
    if (raw) tcsetattr(STDIN_FILENO, TCSADRAIN, &original);
    raw = false;
}

static void make_raw(void) {
    if (!raw && tcgetattr(STDIN_FILENO, &original) < 0) return;
    struct termios settings = original;
    cfmakeraw(&settings);
    raw = tcsetattr(STDIN_FILENO, TCSADRAIN, &settings) == 0;
}

static void send_number(enum message_type type, const uint32_t *numbers, size_t count) {
    connection_lock();
    send_message(type, numbers, count * sizeof *numbers, NULL, 0);
    connection_unlock();
}

static void die_of(int signal) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    terminal_restore();
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(signal);
}

static void *handle_signals(void *unused) {
    for (int signal; sigwait(&handled, &signal) == 0;) {
        if (signal == SIGWINCH || signal == SIGCONT) {
            uint32_t size[2];
            if (signal == SIGCONT && raw) make_raw();
            /* A terminal that hangs up sends SIGCONT too, and has no size any more. */
            if (terminal_size(size)) send_number(RESIZE, size, 2);
        } else if (forwarding) {
            send_number(SIGNAL, &(uint32_t){signal}, 1);
        } else {
            die_of(signal);
        }
    }
    return unused;
}

/* Runs before any other thread starts, so that all of them inherit the mask. */
static void start_handling_signals(void) {
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGCONT, SIGWINCH};
    sigemptyset(&handled);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction current;
        /* What nohup or a shell's & ignores stays ignored. */
        if (sigaction(signals[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN)
            sigaddset(&handled, signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &handled, NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, handle_signals, NULL) != 0) fail("cannot start handling signals");
}

void terminal_set_mode(unsigned mode) {
    static bool handling;
    forwarding = mode & MODE_SIGNALS;
    if (!handling) start_handling_signals();
    handling = true;
    if (mode & MODE_RAW) {
        make_raw();
    } else {
        terminal_restore();
    }
    if (mode & MODE_INPUT) input_start();
}
