/*
 * Tries a network mode without touching the host's network. One process plays the host, in a network namespace of its
 * own, and runs a keeper there. The keeper's last helper plays the guest, and must get a datagram and a stream echoed.
 */
#include <errno.h>
#include <fcntl.h>
#include <net/ethernet.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../shared/faults.h"
#include "gate.h"

#define ECHO_ADDRESS "192.0.2.1"
enum { ECHO_PORT = 7, RETRY_MS = 2 };

static void write_file(const char *path, const char *format, unsigned id) {
    int file = open(path, O_WRONLY);
    if (dprintf(file, format, id) < 0) die(path);
    close(file);
}

/* Root stays as it is, since the modes that need root must be tried with its permissions. */
static void leave_the_host(void) {
    unsigned user = geteuid(), group = getegid();
    if (unshare(CLONE_NEWNET) == 0) return;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) < 0) die("create namespaces");
    write_file("/proc/self/setgroups", "deny", 0);
    write_file("/proc/self/uid_map", "0 %u 1", user);
    write_file("/proc/self/gid_map", "0 %u 1", group);
}

/* The keeper ends all that it has started when this connection closes. */
static int start_keeper(char **command) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t starter = fork();
    if (starter == 0) {
        execv(command[0], command);
        die(command[0]);
    }
    waitpid(starter, NULL, 0);
    struct sockaddr_un address = socket_named("keeper.sock");
    int keeper = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(keeper, (struct sockaddr *)&address, sizeof address) < 0) die("reach the keeper");
    return keeper;
}

/* It names its VMM, and then says that all helpers are ready, or ends. */
static void hear_keeper(int keeper) {
    static char said[256];
    static size_t length;
    ssize_t count = read(keeper, said + length, sizeof said - 1 - length);
    if (count <= 0) {
        /* The keeper hangs up before it writes its last files, which the daemon reads and deletes next. */
        while (wait(NULL) > 0) continue;
        _exit(strstr(said, "\nready") ? 0 : 1);
    }
    length += count;
    if (strstr(said, "\nready")) shutdown(keeper, SHUT_WR);
}

void play_host(void) {
    leave_the_host();
    bring_up("lo", "127.0.0.1", NULL);
    bring_up("lo:0", ECHO_ADDRESS, NULL);
    enum { KEEPER, DATAGRAMS, LISTENER, CLIENT, WATCHED };
    union address peer = address_of(ECHO_ADDRESS, ECHO_PORT);
    struct pollfd watched[WATCHED] = {
        [DATAGRAMS] = {bound(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), peer), POLLIN, 0},
        [LISTENER] = {bound(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), peer), POLLIN, 0},
        [CLIENT] = {-1, POLLIN, 0}};
    watched[KEEPER] = (struct pollfd){start_keeper(other_words()), POLLIN, 0};
    for (char byte; poll(watched, WATCHED, -1) > 0;) {
        if (watched[KEEPER].revents) hear_keeper(watched[KEEPER].fd);
        if (watched[DATAGRAMS].revents &&
            recvfrom(watched[DATAGRAMS].fd, &byte, 1, 0, &peer.any, &(socklen_t){sizeof peer}) > 0)
            sendto(watched[DATAGRAMS].fd, &byte, 1, 0, &peer.any, sizeof peer);
        if (watched[CLIENT].revents &&
            (read(watched[CLIENT].fd, &byte, 1) <= 0 || write(watched[CLIENT].fd, &byte, 1) < 0))
            watched[CLIENT].fd = -1;
        if (watched[LISTENER].revents) watched[CLIENT].fd = accept(watched[LISTENER].fd, NULL, NULL);
    }
    die("wait for the trial");
}

/* Passes frames between the two taps until the socket has something to read. */
static void expect_echo(int type, const int taps[2], int seconds) {
    static char frame[65536 + ETH_HLEN];
    union address echo = address_of(ECHO_ADDRESS, ECHO_PORT);
    int own = socket(AF_INET, type | SOCK_NONBLOCK, 0);
    struct pollfd watched[] = {{taps[0], POLLIN, 0}, {taps[1], POLLIN, 0}, {own, POLLIN, 0}};
    if (connect(own, &echo.any, sizeof echo) < 0 && errno != EINPROGRESS) die("connect in the trial");
    for (time_t end = time(NULL) + seconds; !watched[2].revents && time(NULL) <= end;) {
        if (poll(watched, 3, RETRY_MS) == 0) send(own, "?", 1, 0);
        for (int side = 0; side < 2; side++) {
            ssize_t length = watched[side].revents ? read(taps[side], frame, sizeof frame) : 0;
            if (length > 0 && write(taps[!side], frame, length) < 0) die("pass a frame on");
        }
    }
    if (recv(own, frame, 1, 0) == 1) return;
    if (errno == EAGAIN) errno = ETIMEDOUT;
    die(type == SOCK_STREAM ? "send TCP through the router" : "send UDP through the router");
}

void play_guest(void) {
    int taps[2] = {open_tap(next_word())};
    if (unshare(CLONE_NEWNET) < 0) die("create a namespace");
    taps[1] = open_tap("eth0");
    bring_up("eth0", next_word(), NULL);
    add_default_route(next_word());
    int seconds = atoi(next_word());
    expect_echo(SOCK_DGRAM, taps, seconds);
    expect_echo(SOCK_STREAM, taps, seconds);
    announce_ready();
    _exit(0);
}
