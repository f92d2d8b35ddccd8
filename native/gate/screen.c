/*
 * Holds back what a guest sends on an outgoing connection until the daemon has seen it. The bytes stay in the socket
 * meanwhile. Once the daemon needs to see no more, the connection is relayed like any other. warden.c has the frames.
 */
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "gate.h"

/* Screening.java has these as well. */
enum { MAX_SCREENED = 2048, WINDOW_BYTES = 60000 };
enum { PASS_SOME = 'p', PASS_ALL = 'a', INTERCEPT = 'i' };

struct screened {
    struct handler handler;
    uint32_t id;
    int client, server;
    /* Of the client's unread bytes: how many the daemon has been shown, and how many it has let pass. */
    size_t shown, cleared;
    bool awaits_verdict, server_may_speak, client_ended, server_ended;
    /* The daemon that knew it has gone. */
    bool orphaned;
};

/* An id's remainder is its place here. */
static struct screened *table[MAX_SCREENED];

static void forget(struct screened *connection) {
    uint32_t id = connection->id;
    bool known = !connection->orphaned;
    table[id % MAX_SCREENED] = NULL;
    free(connection);
    if (known) warden_tell('E', &id, sizeof id, NULL, 0);
}

static void refuse(struct screened *connection) {
    relay_reset(connection->client);
    relay_reset(connection->server);
    forget(connection);
}

static void look_again(struct screened *connection) {
    loop_watch(connection->client, &connection->handler, EPOLLIN | EPOLLOUT | EPOLLET);
}

/* Returns false if the connection cannot go on. */
static bool ask(struct screened *connection, char kind, const void *bytes, size_t length) {
    connection->awaits_verdict = true;
    return !connection->orphaned && warden_tell(kind, &connection->id, sizeof connection->id, bytes, length);
}

static bool attend_client(struct screened *connection) {
    static char bytes[WINDOW_BYTES];
    ssize_t seen = recv(connection->client, bytes, sizeof bytes, MSG_PEEK);
    if (seen < 0) return errno == EAGAIN;
    if (seen == 0) {
        shutdown(connection->server, SHUT_WR);
        return connection->client_ended = true;
    }
    if (connection->cleared > 0) {
        ssize_t sent = send(connection->server, bytes, connection->cleared, MSG_NOSIGNAL);
        if (sent < 0) {
            /* A server that has stopped listening may still have an answer on its way. */
            connection->client_ended = errno != EAGAIN;
            return true;
        }
        recv(connection->client, bytes, sent, MSG_TRUNC);
        connection->cleared -= sent;
        connection->shown -= sent;
        look_again(connection);
        return true;
    }
    if (connection->awaits_verdict) return true;
    size_t old = connection->shown;
    if ((size_t)seen == old) {
        /* What is held back will never be completed if the guest has closed its end. */
        struct tcp_info state = {0};
        getsockopt(connection->client, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state});
        return state.tcpi_state == TCP_ESTABLISHED;
    }
    connection->shown = seen;
    return ask(connection, 'D', bytes + old, seen - old);
}

static bool attend_server(struct screened *connection) {
    if (connection->server_may_speak) {
        enum pumping flow = relay_pump(connection->server, connection->client);
        if (flow == MORE) look_again(connection);
        connection->server_ended = flow == ENDED;
        return flow != BROKEN;
    }
    if (connection->awaits_verdict) return true;
    ssize_t seen = recv(connection->server, &(char){0}, 1, MSG_PEEK);
    return seen > 0 ? ask(connection, 'S', NULL, 0) : seen < 0 && errno == EAGAIN;
}

static void attend(struct handler *self) {
    struct screened *connection = (struct screened *)self;
    if (!(connection->client_ended || attend_client(connection)) ||
        !(connection->server_ended || attend_server(connection)))
        return refuse(connection);
    if (!connection->client_ended || !connection->server_ended) return;
    close(connection->client);
    close(connection->server);
    forget(connection);
}

static void relay(struct screened *connection) {
    relay_between(connection->client, connection->server);
    forget(connection);
}

/* The daemon takes the server's place. It knows the connection by the id that comes first. */
static void intercept(struct screened *connection) {
    const struct sockaddr_un daemon = {AF_UNIX, "intercept.sock"};
    close(connection->server);
    connection->server = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (connect(connection->server, (const struct sockaddr *)&daemon, sizeof daemon) < 0 ||
        send(connection->server, &connection->id, sizeof connection->id, MSG_NOSIGNAL) < 0)
        return refuse(connection);
    /* The daemon must not forget it before it has read the id. */
    connection->orphaned = true;
    relay(connection);
}

void screen_begin(int client, int server, const union address *target, uint8_t mark) {
    static uint32_t next_id;
    for (int tries = 1; tries < MAX_SCREENED && table[next_id % MAX_SCREENED]; tries++) next_id++;
    struct screened *connection = table[next_id % MAX_SCREENED] ? NULL : malloc(sizeof *connection);
    if (!connection) return relay_reset(client), relay_reset(server);
    *connection = (struct screened){.handler = {attend}, .id = next_id++, .client = client, .server = server};
    table[connection->id % MAX_SCREENED] = connection;
    struct __attribute__((packed)) {
        uint32_t id;
        uint8_t mark;
        in_port_t port;
    } head = {connection->id, mark, target->v4.sin_port};
    bool six = target->any.sa_family == AF_INET6;
    if (!warden_tell('O', &head, sizeof head, six ? (const void *)&target->v6.sin6_addr : &target->v4.sin_addr,
                     six ? 16 : 4))
        return refuse(connection);
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    loop_watch(server, &connection->handler, EPOLLIN | EPOLLOUT | EPOLLET);
    look_again(connection);
}

void screen_obey(uint32_t id, char verdict, size_t count) {
    struct screened *connection = table[id % MAX_SCREENED];
    if (!connection || connection->id != id || connection->orphaned) return;
    if (verdict == PASS_ALL) return relay(connection);
    if (verdict == INTERCEPT) return intercept(connection);
    if (verdict != PASS_SOME || count > connection->shown) return refuse(connection);
    connection->awaits_verdict = false;
    connection->cleared = count;
    connection->server_may_speak |= count > 0;
    attend(&connection->handler);
}

/* This may be called from within a connection's handler, so each ends only in its next turn. */
void screen_orphan_all(void) {
    for (int i = 0; i < MAX_SCREENED; i++) {
        if (!table[i]) continue;
        table[i]->orphaned = true;
        if (table[i]->awaits_verdict) table[i]->shown = 0;
        table[i]->awaits_verdict = false;
        look_again(table[i]);
    }
}

void screen_end_all(void) {
    for (int i = 0; i < MAX_SCREENED; i++) {
        if (table[i]) refuse(table[i]);
    }
}
