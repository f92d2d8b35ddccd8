#include "relay.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "loop.h"

enum { CLIENT, SERVER };
enum { MAX_CONNECTIONS = 16384, SPARE_DESCRIPTORS = 64, TURN = 16, BOTH_WAYS = EPOLLIN | EPOLLOUT | EPOLLET };

struct entrance {
    struct handler handler;
    int listener;
    struct targets targets;
    void (*refresh)(int client, struct targets *);
};

struct connection {
    struct handler handler;
    struct connection *next, **link_to_it;
    int ends[2];
    /* Of what each end sends. */
    enum pumping flows[2];
    struct targets targets;
    int attempt;
    bool connected, opened;
};

static struct connection *connections;
static int open_connections;
static bool (*open_up)(int client, int server);

void relay_open_with(bool (*opener)(int, int)) { open_up = opener; }

void relay_reset(int socket) {
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(socket);
}

static void finish(struct connection *connection, bool reset) {
    for (int end = CLIENT; end <= SERVER; end++) {
        if (connection->ends[end] < 0) continue;
        if (reset) {
            relay_reset(connection->ends[end]);
        } else {
            close(connection->ends[end]);
        }
    }
    *connection->link_to_it = connection->next;
    if (connection->next) connection->next->link_to_it = connection->link_to_it;
    open_connections--;
    free(connection);
}

void relay_end_where(bool (*chosen)(int client)) {
    for (struct connection *connection = connections, *next; connection; connection = next) {
        next = connection->next;
        if (chosen(connection->ends[CLIENT])) finish(connection, true);
    }
}

/* Bytes leave one socket only once the other has taken them, so a connection needs no buffer of its own. */
enum pumping relay_pump(int from, int to) {
    static char bytes[256 * 1024];
    for (int round = 0; round < TURN; round++) {
        ssize_t seen = recv(from, bytes, sizeof bytes, MSG_PEEK);
        if (seen < 0) return errno == EAGAIN ? WAITING : BROKEN;
        if (seen == 0) {
            shutdown(to, SHUT_WR);
            return ENDED;
        }
        ssize_t sent = send(to, bytes, seen, MSG_NOSIGNAL);
        /* A peer that has stopped listening may still have an answer on its way. */
        if (sent < 0) return errno == EAGAIN ? WAITING : ENDED;
        recv(from, bytes, sent, MSG_TRUNC);
        if (sent < seen) return WAITING;
    }
    return MORE;
}

static void watch_end(struct connection *connection, int end) {
    setsockopt(connection->ends[end], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    loop_watch(connection->ends[end], &connection->handler, BOTH_WAYS);
}

/* Returns false once every target has refused. */
static bool dial(struct connection *connection) {
    for (; connection->attempt < connection->targets.count; connection->attempt++) {
        const union address *target = &connection->targets.list[connection->attempt];
        int *server = &connection->ends[SERVER];
        if (*server < 0) {
            if ((*server = socket(target->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0)) < 0) continue;
            watch_end(connection, SERVER);
        }
        /* Repeating it tells how the first call is getting on. */
        connection->connected = connect(*server, &target->any, sizeof *target) == 0;
        if (connection->connected || errno == EINPROGRESS || errno == EALREADY) return true;
        close(*server);
        *server = -1;
    }
    return false;
}

static void attend(struct handler *self) {
    struct connection *connection = (struct connection *)self;
    if (!connection->connected && !dial(connection)) return finish(connection, true);
    if (!connection->connected) return;
    enum pumping *flows = connection->flows;
    if (!connection->opened)
        connection->opened = !open_up || open_up(connection->ends[CLIENT], connection->ends[SERVER]);
    for (int end = connection->opened ? CLIENT : SERVER; end <= SERVER; end++) {
        if (flows[end] != ENDED) flows[end] = relay_pump(connection->ends[end], connection->ends[!end]);
        if (flows[end] == MORE) loop_watch(connection->ends[end], self, BOTH_WAYS);
    }
    bool broken = flows[CLIENT] == BROKEN || flows[SERVER] == BROKEN;
    if (broken || ((flows[CLIENT] == ENDED || !connection->opened) && flows[SERVER] == ENDED))
        finish(connection, broken);
}

bool relay_has_room(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return open_connections < MAX_CONNECTIONS && 2UL * open_connections + SPARE_DESCRIPTORS < files.rlim_cur;
}

/* Closes both ends if there is no room. */
static void begin(struct connection begun) {
    struct connection *connection = relay_has_room() ? malloc(sizeof *connection) : NULL;
    if (!connection) {
        close(begun.ends[CLIENT]);
        if (begun.connected) close(begun.ends[SERVER]);
        return;
    }
    open_connections++;
    *connection = begun;
    connection->handler.ready = attend;
    if ((connection->next = connections)) connections->link_to_it = &connection->next;
    *(connection->link_to_it = &connections) = connection;
    watch_end(connection, CLIENT);
    if (begun.connected) watch_end(connection, SERVER);
    attend(&connection->handler);
}

static void admit(struct handler *self) {
    struct entrance *entrance = (struct entrance *)self;
    for (int client; (client = accept4(entrance->listener, NULL, NULL, SOCK_NONBLOCK)) >= 0;) {
        struct connection begun = {.ends = {client, -1}, .targets = entrance->targets};
        if (entrance->refresh) entrance->refresh(client, &begun.targets);
        begin(begun);
    }
}

void relay_between(int client, int server) {
    begin((struct connection){.ends = {client, server}, .connected = server >= 0});
}

void relay_tcp(int listener, struct targets targets, void (*refresh)(int client, struct targets *)) {
    struct entrance *entrance = malloc(sizeof *entrance);
    if (!entrance) _exit(1);
    *entrance = (struct entrance){{admit}, listener, targets, refresh};
    loop_watch(listener, &entrance->handler, EPOLLIN | EPOLLET);
}
