/* Relays TCP connections, in the gate and in the agent. A listener may be of another network namespace than its
 * process. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

enum { MAX_TARGETS = 3 };

/* Tried in turn, until one takes the connection. */
struct targets {
    union address list[MAX_TARGETS];
    int count;
};

enum pumping { WAITING, MORE, ENDED, BROKEN };

/* Passes on what one socket has for the other. After MORE, it is to be called again without waiting for an event. */
enum pumping relay_pump(int from, int to);
/* Closes the socket so that its peer sees a reset. */
void relay_reset(int socket);
/* `refresh`, unless it is NULL, finds the targets anew for each client. */
void relay_tcp(int listener, struct targets targets, void (*refresh)(int client, struct targets *));
/* Takes over two connected sockets that do not block. With -1 for the server, the client is reset. */
void relay_between(int client, int server);
/* Resets each connection whose client's socket is chosen. */
void relay_end_where(bool (*chosen)(int client));
bool relay_has_room(void);
/* No byte of a client is passed on until `opener`, which may itself pass some, has returned true. */
void relay_open_with(bool (*opener)(int client, int server));
