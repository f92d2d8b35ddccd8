#include "connections.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../native/shared/relay.h"
#include "boot.h"
#include "localhost.h"
#include "network.h"
#include "util.h"
#include "workload.h"

enum { MAX_COMPANIONS = 4096, MAX_HOSTS = 256 };

/* An IPv4 address is held in its mapped form. */
struct end {
    struct in6_addr address;
    uint16_t port;
};

static struct held {
    int socket;
    pid_t owner;
    bool listens, on_nic;
    struct end own, peer;
} *held;
static size_t held_count;

/* Addresses within this guest, among them those of containers that the workload runs. */
static struct in6_addr hosts[MAX_HOSTS];
static size_t host_count;

static in_addr_t companions[MAX_COMPANIONS];
static size_t companion_count;

static struct in6_addr mapped(in_addr_t address) {
    return (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xFFFF), address}};
}

static struct end end_of(const union address *address) {
    return address->any.sa_family == AF_INET
               ? (struct end){mapped(address->v4.sin_addr.s_addr), ntohs(address->v4.sin_port)}
               : (struct end){address->v6.sin6_addr, ntohs(address->v6.sin6_port)};
}

static bool is_loopback(const struct in6_addr *address) {
    return IN6_IS_ADDR_LOOPBACK(address) || (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

static bool is_host(const struct in6_addr *address) {
    for (size_t i = 0; i < host_count; i++) {
        if (IN6_ARE_ADDR_EQUAL(address, &hosts[i])) return true;
    }
    return false;
}

static bool is_in_the_snapshot(const struct end *peer) {
    if (is_loopback(&peer->address)) return !localhost_forwards(peer->port);
    for (size_t i = 0; IN6_IS_ADDR_V4MAPPED(&peer->address) && i < companion_count; i++) {
        if (companions[i] == peer->address.s6_addr32[3]) return true;
    }
    return is_host(&peer->address);
}

/* Anything but a TCP socket counts as closed. */
static int state_of(int socket) {
    uint8_t state; /* the first field of tcp_info */
    return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state}) == 0 ? state : TCP_CLOSE;
}

/* Returns whether a clone may have to act on it. */
static bool describe(struct held *found) {
    union address own, peer;
    socklen_t length = sizeof own;
    if (getsockname(found->socket, &own.any, &length) < 0 ||
        (own.any.sa_family != AF_INET && own.any.sa_family != AF_INET6))
        return false;
    int state = state_of(found->socket);
    found->own = end_of(&own);
    found->listens = state == TCP_LISTEN;
    if (state == TCP_LISTEN || state == TCP_CLOSE) return found->listens;
    /* Unlike getpeername, this answers while the handshake lasts. gVisor has only the other. */
    if ((in_sandbox ? getpeername(found->socket, &peer.any, &length)
                    : getsockopt(found->socket, SOL_SOCKET, SO_PEERNAME, &peer, &length)) < 0)
        return false;
    found->peer = end_of(&peer);
    found->on_nic = network_has_address(&found->own.address);
    if (host_count < MAX_HOSTS && !is_host(&found->own.address)) hosts[host_count++] = found->own.address;
    return !is_loopback(&found->peer.address) || localhost_forwards(found->peer.port);
}

static bool take_if_needed(pid_t owner, const char *path) {
    char target[7];
    if (readlink(path, target, sizeof target) != sizeof target || memcmp(target, "socket:", sizeof target) != 0)
        return true;
    struct held found = {.socket = copy_descriptor(path), .owner = owner};
    if (found.socket < 0) return errno == ESRCH || errno == EBADF || fail("look at a socket of the workload");
    /* A clone may start the relay again, and then needs its ports. */
    if (!describe(&found) || (found.listens && owner == localhost_detours())) return close(found.socket), true;
    if (held_count % 64 == 0 && !(held = realloc(held, (held_count + 64) * sizeof *held))) die("allocate");
    held[held_count++] = found;
    return true;
}

static bool take_sockets(pid_t pid) { return for_each_descriptor(pid, take_if_needed); }

bool connections_find(void) {
    connections_forget();
    return workload_each_process(take_sockets) && (!localhost_detours() || take_sockets(localhost_detours()));
}

bool connections_keep(struct reader *payload) {
    for (companion_count = 0; payload->left && !payload->bad && companion_count < MAX_COMPANIONS;)
        companions[companion_count++] = read_u32(payload);
    return is_whole(payload);
}

/*
 * The kernel also sends the peer a reset, which must not end the source's connection. None leaves from an IPv4 address
 * that the clone has given up. One from such an IPv6 address does, and is made to expire in the VM's own router.
 */
static void reset(int socket) {
    if (state_of(socket) == TCP_CLOSE) return;
    /* gVisor cannot dissolve a connection. Its owner reads the end of the stream there, and can write no more. */
    if (in_sandbox) return (void)shutdown(socket, SHUT_RDWR);
    setsockopt(socket, IPPROTO_IPV6, IPV6_UNICAST_HOPS, &(int){1}, sizeof(int));
    connect(socket, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr));
    setsockopt(socket, IPPROTO_IPV6, IPV6_UNICAST_HOPS, &(int){-1}, sizeof(int));
}

/* "0100007F:1F90", or the same with four words. */
static struct end parse_end(const char *text) {
    struct end end = {0};
    size_t digits = strcspn(text, ":");
    for (size_t i = 0; i < digits / 8 && i < 4; i++)
        end.address.s6_addr32[i] = strtoul(memcpy((char[9]){0}, text + i * 8, 8), NULL, 16);
    if (digits == 8) end.address = mapped(end.address.s6_addr32[0]);
    end.port = text[digits] ? strtoul(text + digits + 1, NULL, 16) : 0;
    return end;
}

/* A connection that has not been accepted has no inode. */
static bool has_waiting_insider(const struct held *listener) {
    enum { OWN = 1, PEER = 2, STATE = 3, INODE = 9 };
    char line[256], *columns[INODE + 1];
    bool found = false;
    snprintf(line, sizeof line, "/proc/%d/net/tcp%s", listener->owner,
             IN6_IS_ADDR_V4MAPPED(&listener->own.address) ? "" : "6");
    FILE *table = fopen(line, "re");
    while (table && !found && fgets(line, sizeof line, table)) {
        for (size_t i = 0; i < COUNT(columns); i++) columns[i] = strtok(i ? NULL : line, " ");
        if (!columns[INODE] || strcmp(columns[INODE], "0") != 0) continue;
        long state = strtol(columns[STATE], NULL, 16);
        struct end peer = parse_end(columns[PEER]);
        found = (state == TCP_ESTABLISHED || state == TCP_CLOSE_WAIT) &&
                parse_end(columns[OWN]).port == listener->own.port && is_in_the_snapshot(&peer);
    }
    if (table) fclose(table);
    return found;
}

static bool has_waiting(int listener) {
    struct tcp_info info;
    return getsockopt(listener, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0 &&
           info.tcpi_state == TCP_LISTEN && info.tcpi_unacked > 0;
}

/* Clients go on connecting while the workload is frozen. None can be put back in the queue, so it is all or none. */
static void turn_away_waiting(const struct held *listener) {
    if (!has_waiting(listener->socket) || has_waiting_insider(listener)) return;
    for (int client; has_waiting(listener->socket) && (client = accept4(listener->socket, NULL, NULL, 0)) >= 0;) {
        reset(client);
        close(client);
    }
}

void connections_reset(void) {
    for (size_t i = 0; i < held_count; i++) {
        struct held *each = &held[i];
        if (each->listens) {
            turn_away_waiting(each);
        } else if (!is_in_the_snapshot(&each->peer) || (each->on_nic && !network_has_address(&each->own.address))) {
            reset(each->socket);
        }
    }
    connections_forget();
}

void connections_forget(void) {
    while (held_count > 0) close(held[--held_count].socket);
    host_count = companion_count = 0;
}
