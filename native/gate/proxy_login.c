/*
 * Logs in to the user's HTTP proxies for the guest, which never has the password. The first request of each connection
 * to one of them gets the header on its way. Where the guest may connect is decided before, as for any address.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>
#include <unistd.h>

#include "gate.h"

enum { MAX_LOGINS = 64, MAX_HEAD_BYTES = 16384, MAX_TOKEN_BYTES = 8192 };

static struct login {
    union address proxy;
    char *token;
} logins[MAX_LOGINS];
static int login_count;

static const char *token_for(int server) {
    union address peer = {0};
    getpeername(server, &peer.any, &(socklen_t){sizeof peer});
    for (int i = 0; i < login_count; i++) {
        if (same_address(&logins[i].proxy, &peer)) return logins[i].token;
    }
    return NULL;
}

static bool begins(const char *text, const char *start) { return strncasecmp(text, start, strlen(start)) == 0; }

/* A proxy would send TRACE back with the header in it. */
static bool wants_login(const char *head) {
    const char *target = head + strspn(head, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"), *end = strstr(head, "\r\n");
    return *target == ' ' && target[1] != '/' && end - target > 9 && begins(end - 9, " HTTP/1.") &&
           !begins(head, "TRACE") && !strcasestr(head, "\nProxy-Authorization:");
}

/* Only a connection's first request is seen here, so any but a tunnel's must be its last. */
static char *rewrite(char *out, const char *head, const char *token) {
    bool tunnel = begins(head, "CONNECT ");
    for (const char *line = head, *next; !begins(line, "\r\n"); line = next) {
        next = strstr(line, "\r\n") + 2;
        if (tunnel || !(begins(line, "Connection:") || begins(line, "Proxy-Connection:")))
            out = mempcpy(out, line, next - line);
    }
    return out + sprintf(out, "Proxy-Authorization: Basic %s\r\n%s\r\n", token, tunnel ? "" : "Connection: close\r\n");
}

static bool log_in(int client, int server) {
    static char head[MAX_HEAD_BYTES + 1], rewritten[MAX_HEAD_BYTES + MAX_TOKEN_BYTES + 64];
    const char *token = token_for(server);
    if (!token) return true;
    ssize_t seen = recv(client, head, MAX_HEAD_BYTES, MSG_PEEK);
    if (seen <= 0) return seen == 0 || errno != EAGAIN;
    head[seen] = 0;
    char *end = strstr(head, "\r\n\r\n");
    if (!end) return seen == MAX_HEAD_BYTES || *head < 'A' || *head > 'Z';
    end[4] = 0;
    if (!wants_login(head)) return true;
    ssize_t length = rewrite(rewritten, head, token) - rewritten;
    recv(client, head, end + 4 - head, 0);
    /* A new connection has room for it. If not, the guest must not get to complete half a header. */
    if (send(server, rewritten, length, MSG_NOSIGNAL) < length) shutdown(server, SHUT_RDWR);
    return true;
}

void proxy_logins_init(const char *path) {
    struct sockaddr_un offer = {.sun_family = AF_UNIX};
    snprintf(offer.sun_path, sizeof offer.sun_path, "%s", path);
    int daemon = socket(AF_UNIX, SOCK_STREAM, 0);
    FILE *file = connect(daemon, (struct sockaddr *)&offer, sizeof offer) < 0 ? NULL : fdopen(daemon, "r");
    if (!file || unlink(path) < 0) die("take the proxies' logins");
    char *address, *token;
    for (int port; login_count < MAX_LOGINS && fscanf(file, "%ms %d %8192ms", &address, &port, &token) == 3;) {
        logins[login_count++] = (struct login){address_of(address, port), token};
        free(address);
    }
    fclose(file);
    relay_open_with(log_in);
}
