/*
 * Joins the daemon to the router's netfilter and to the guest's queries, on warden.sock. A frame is a kind, a length
 * in two bytes with the high one first, and a payload:
 *
 *   Q  a query or its answer, after the guest's socket address
 *   N  netlink messages, either way
 *   W  from the daemon: netlink messages for when it hangs up, which close what it has opened
 *   P  from the daemon: the policy has changed. Two flags: whether names are guarded, and whether outgoing connections
 *      are to end. The gate then sends an empty one
 *
 * Those about a screened connection begin with its id, in four bytes:
 *
 *   O  it has been opened: the rules' mark, the port in two bytes, and the address
 *   D  the guest's next bytes, and S: the server has spoken first. Each is answered by
 *   V  from the daemon: a verdict of screen.c, and in two bytes how many of the held bytes may pass
 *   E  it has ended, or is screened no more
 */
#include <linux/netlink.h>
#include <string.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include "gate.h"

bool guards_names;
static int listener, netfilter, peer = -1;
static unsigned char bytes[65536], will[1024];
static size_t will_length;

static void hang_up(void) {
    if (peer < 0) return;
    close(peer);
    peer = -1;
    screen_orphan_all();
    /* Refusals wait in the socket for the next daemon. */
    loop_unwatch(netfilter);
    if (will_length && send(netfilter, will, will_length, 0) < 0) die("close what was open by name");
}

bool warden_tell(char kind, const void *first, size_t first_length, const void *second, size_t second_length) {
    size_t length = first_length + second_length;
    unsigned char header[] = {kind, length >> 8, length};
    struct iovec parts[] = {{header, sizeof header}, {(void *)first, first_length}, {(void *)second, second_length}};
    if (peer >= 0 && writev(peer, parts, 3) != (ssize_t)(sizeof header + length)) hang_up();
    return peer >= 0;
}

void warden_ask(const struct query *query) {
    if (!warden_tell('Q', &query->client, sizeof query->client, query->bytes, query->length))
        dns_fail(query, SERVER_FAILURE);
}

static void read_netfilter(struct handler *self) {
    (void)self;
    ssize_t length = recv(netfilter, bytes, sizeof bytes - 1, 0);
    if (length > 0) warden_tell('N', bytes, length, NULL, 0);
}

static void read_peer(struct handler *self) {
    (void)self;
    unsigned char header[3];
    if (recv(peer, header, sizeof header, MSG_WAITALL) != sizeof header) return hang_up();
    size_t length = header[1] << 8 | header[2];
    if (recv(peer, bytes, length, MSG_WAITALL) != (ssize_t)length) return hang_up();
    struct sockaddr_in client;
    uint32_t id;
    if (header[0] == 'N') {
        send(netfilter, bytes, length, 0);
    } else if (header[0] == 'W' && length <= sizeof will) {
        memcpy(will, bytes, will_length = length);
    } else if (header[0] == 'Q' && length > sizeof client) {
        memcpy(&client, bytes, sizeof client);
        dns_send(&client, bytes + sizeof client, length - sizeof client);
    } else if (header[0] == 'V' && length == sizeof id + 3) {
        memcpy(&id, bytes, sizeof id);
        screen_obey(id, bytes[4], bytes[5] << 8 | bytes[6]);
    } else if (header[0] == 'P' && length == 2) {
        guards_names = bytes[0];
        if (bytes[1]) outgoing_end_all();
        warden_tell('P', NULL, 0, NULL, 0);
    } else {
        hang_up();
    }
}

static void accept_peer(struct handler *self) {
    (void)self;
    static struct handler from_peer = {read_peer}, from_netfilter = {read_netfilter};
    int next = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (next < 0) return;
    hang_up();
    peer = next;
    /* A daemon that stands still is as good as gone. */
    struct timeval timeout = {.tv_sec = 5};
    setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    loop_watch(peer, &from_peer, EPOLLIN);
    loop_watch(netfilter, &from_netfilter, EPOLLIN);
}

void warden_init(const char *socket_name) {
    static struct handler handler = {accept_peer};
    netfilter = router_socket(AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER);
    listener = bound_in_folder(SOCK_STREAM | SOCK_NONBLOCK, socket_name);
    if (listen(listener, 4) < 0) die("listen for the daemon");
    loop_watch(listener, &handler, EPOLLIN);
}
