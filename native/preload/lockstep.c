/*
 * Preloaded into the QEMU of an exact machine, after guest-memory.so. Whatever QEMU's devices do for a guest completes
 * on the host's time, so this guest has none. Its images are mapped into its memory, and it talks to the host through a
 * mailbox there. Reading one of the mailbox's two bells is a segmentation fault, whose handler passes a turn on. The
 * emulated processor counts no instruction meanwhile, so the guest's clock stands still.
 *
 *   RAMET_LOCKSTEP_FD  a listening socket. A turn is its length in four bytes, and then its bytes
 *   RAMET_MAILBOX      where the mailbox lies in the guest's memory
 *   RAMET_MAPPED       "OFFSET FILE " for each file that is mapped into that memory
 *   RAMET_CHANGES      a file of pages that have changed since the snapshot: u64 offset, u64 length, bytes, and so on
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../../agent/exact/protocol.h"
#include "one-at-a-time.h"

enum { PAGE_BYTES = 4096 };

/* In place of a length: the host is about to pause the machine, which takes hold between the two bells. */
static const uint32_t PAUSE = UINT32_MAX;

static char *mailbox;
static int listener, host = -1;

static bool transfer(int descriptor, void *bytes, size_t count, bool outwards) {
    while (count) {
        ssize_t done = outwards ? send(descriptor, bytes, count, MSG_NOSIGNAL) : read(descriptor, bytes, count);
        if (done == 0 || (done < 0 && errno != EINTR)) return false;
        if (done > 0) bytes = (char *)bytes + done, count -= done;
    }
    return true;
}

/* Returns false for a pause. */
static bool receive_turn(void) {
    uint32_t length;
    if (!transfer(host, &length, sizeof length, false)) _exit(1);
    if (length == PAUSE) return false;
    if (length > MAX_TURN_BYTES || !transfer(host, mailbox + TURN_AT + sizeof length, length, false)) _exit(1);
    memcpy(mailbox + TURN_AT, &length, sizeof length);
    return true;
}

static void send_turn(void) {
    uint32_t length;
    memcpy(&length, mailbox + TURN_AT, sizeof length);
    if (length > MAX_TURN_BYTES || !transfer(host, mailbox + TURN_AT, sizeof length + length, true)) _exit(1);
}

static void ring(int number, siginfo_t *fault, void *context) {
    (void)context;
    static bool answered;
    size_t at = (char *)fault->si_addr - mailbox;
    if (at >= TURN_AT) {
        signal(number, SIG_DFL);
        return;
    }
    int error = errno;
    bool sending = at < RECEIVE_BELL;
    baton_release();
    if (host < 0 && (host = accept(listener, NULL, NULL)) < 0) _exit(1);
    if (sending) {
        send_turn();
        answered = receive_turn();
        while (!answered && !is_being_paused()) usleep(100);
    } else if (!answered && !receive_turn()) {
        _exit(1);
    }
    mprotect(mailbox + (sending ? SEND_BELL : RECEIVE_BELL), PAGE_BYTES, PROT_READ);
    mprotect(mailbox + (sending ? RECEIVE_BELL : SEND_BELL), PAGE_BYTES, PROT_NONE);
    baton_take();
    errno = error;
}

static bool map_files(char *memory, const char *list) {
    for (char *rest; *list; list = strchr(rest + 1, ' ') + 1) {
        size_t offset = strtoull(list, &rest, 10);
        char *name = strndup(rest + 1, strcspn(rest + 1, " "));
        int file = name ? open(name, O_RDONLY | O_CLOEXEC) : -1;
        free(name);
        if (file < 0 || mmap(memory + offset, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) == MAP_FAILED)
            return false;
        close(file);
    }
    return true;
}

static bool apply_changes(char *memory, size_t memory_bytes, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    for (uint64_t run[2]; transfer(file, run, sizeof run, false);) {
        if (run[0] > memory_bytes || run[1] > memory_bytes - run[0] || !transfer(file, memory + run[0], run[1], false))
            return false;
    }
    return close(file) == 0;
}

/* guest-memory.so calls this once it has mapped the memory. */
bool lockstep_attach(char *memory, size_t length) {
    const char *descriptor = getenv("RAMET_LOCKSTEP_FD"), *at = getenv("RAMET_MAILBOX"),
               *mapped = getenv("RAMET_MAPPED"), *changes = getenv("RAMET_CHANGES");
    if (!descriptor || !at || !mapped) return false;
    listener = atoi(descriptor);
    mailbox = memory + strtoull(at, NULL, 10);
    struct sigaction action = {.sa_sigaction = ring, .sa_flags = SA_SIGINFO};
    /* A snapshot's file ends where the mailbox begins. */
    return mmap(mailbox, memory + length - mailbox, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED &&
           map_files(memory, mapped) && (!changes || apply_changes(memory, mailbox - memory, changes)) &&
           sigaction(SIGSEGV, &action, NULL) == 0 && mprotect(mailbox, TURN_AT, PROT_NONE) == 0;
}
