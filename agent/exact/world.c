/* The sockets of the fake world and of its DNS server. The host decides what they answer. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../network.h"
#include "exact.h"

enum { DNS_PORT = 53, FIRST_CONNECTION = 1 << 30 };

static struct listener {
    struct handler handler;
    int socket;
    uint16_t port;
} *listeners, dns;
static uint32_t listener_count;

static void accept_connection(struct handler *self) {
    static uint32_t next = FIRST_CONNECTION;
    struct listener *listener = (struct listener *)self;
    struct sockaddr_in peer;
    int connection = accept4(listener->socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
    if (connection < 0) return;
    streams_add(next, &(struct spawned){.streams = {fcntl(connection, F_DUPFD_CLOEXEC, 0), connection, -1},
                                        .reaper = -1,
                                        .report = -1,
                                        .terminal_peer = -1});
    tell(EVENT_CONNECTED, (uint32_t[]){next++, peer.sin_addr.s_addr, listener->port}, 12, NULL, 0);
}

static void take_query(struct handler *self UNUSED) {
    char query[512];
    struct sockaddr_in peer;
    ssize_t count = recvfrom(dns.socket, query, sizeof query, 0, (struct sockaddr *)&peer, &(socklen_t){sizeof peer});
    if (count > 0) tell(EVENT_DNS_QUERY, (uint32_t[]){peer.sin_addr.s_addr, ntohs(peer.sin_port)}, 8, query, count);
}

void world_answer_query(struct reader *fields) {
    struct sockaddr_in peer = {.sin_family = AF_INET, .sin_addr.s_addr = read_u32(fields)};
    peer.sin_port = htons(read_u32(fields));
    sendto(dns.socket, fields->at, fields->left, 0, (struct sockaddr *)&peer, sizeof peer);
}

static bool listen_on(struct listener *listener, int type, uint16_t port, void (*ready)(struct handler *)) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    *listener = (struct listener){{ready}, socket(AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), port};
    if (bind(listener->socket, (struct sockaddr *)&address, sizeof address) < 0 ||
        (type == SOCK_STREAM && listen(listener->socket, SOMAXCONN) < 0))
        return fail("listen on port %u", port);
    loop_watch(listener->socket, &listener->handler, EPOLLIN);
    return true;
}

/* In a child, since network.c remembers what it has set up, and each container must find it fresh. */
static bool set_interfaces(struct reader plan) {
    int status;
    pid_t child = fork();
    if (child == 0) _exit(!network_init() || !network_set_interfaces(&plan));
    errno = 0;
    return (child > 0 && waitpid(child, &status, 0) > 0 && status == 0) || fail("set up the fake world's network");
}

bool world_open(struct reader *fields) {
    struct reader plan = *fields;
    if (!switch_plug(WORLD, fields) || !set_interfaces(plan)) return false;
    listener_count = read_u32(fields);
    if (!(listeners = calloc(listener_count + 1, sizeof *listeners))) die("allocate");
    for (uint32_t i = 0; i < listener_count; i++) {
        if (!listen_on(&listeners[i], SOCK_STREAM, read_u32(fields), accept_connection)) return false;
    }
    return listen_on(&dns, SOCK_DGRAM, DNS_PORT, take_query);
}

bool world_listens_on(uint16_t port) {
    for (uint32_t i = 0; i < listener_count; i++) {
        if (listeners[i].port == port) return true;
    }
    return false;
}
