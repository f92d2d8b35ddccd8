/* Relays UDP. Each client gets a socket of its own towards the guest; the longest idle one makes room for a new one. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gate.h"

enum { MAX_FLOWS = 2048, QUEUE_BYTES = 4 << 20 };

struct entrance {
    struct handler handler;
    int listener;
    union address target;
};

struct flow {
    struct handler handler;
    struct entrance *entrance;
    union address client;
    /* Which of the host's addresses the client chose, so that answers come from that one. */
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(struct in6_pktinfo)) + CMSG_SPACE(sizeof(struct in_pktinfo))];
    } chosen;
    size_t chosen_length;
    int socket;
    unsigned long used;
};

static struct flow flows[MAX_FLOWS];
static int flow_count;
static unsigned long ticks;
static char bytes[65536];

static struct msghdr message_of(struct flow *flow, struct iovec *content) {
    return (struct msghdr){.msg_name = &flow->client,
                           .msg_namelen = sizeof flow->client,
                           .msg_iov = content,
                           .msg_iovlen = 1,
                           .msg_control = &flow->chosen,
                           .msg_controllen = flow->chosen_length};
}

static void answer(struct handler *self) {
    struct flow *flow = (struct flow *)self;
    ssize_t length = recv(flow->socket, bytes, sizeof bytes, 0);
    if (length < 0) return;
    struct iovec content = {bytes, length};
    struct msghdr message = message_of(flow, &content);
    sendmsg(flow->entrance->listener, &message, 0);
    flow->used = ++ticks;
}

static struct flow *flow_like(const struct flow *arrived) {
    struct flow *idlest = flows;
    for (struct flow *flow = flows; flow < flows + flow_count; flow++) {
        if (flow->socket >= 0 && flow->entrance == arrived->entrance &&
            memcmp(&flow->client, &arrived->client, sizeof flow->client) == 0 &&
            memcmp(&flow->chosen, &arrived->chosen, sizeof flow->chosen) == 0) {
            return flow;
        }
        if (flow->used < idlest->used) idlest = flow;
    }
    int fresh = flow_count < MAX_FLOWS ? socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0) : -1;
    struct flow *flow = fresh >= 0 || flow_count == 0 ? &flows[flow_count++] : idlest;
    if (fresh < 0) {
        if (flow->entrance) close(flow->socket);
        fresh = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);
    }
    *flow = *arrived;
    flow->socket = fresh;
    /* If this fails, so does sending, and the datagram is lost as any may be. */
    if (connect(fresh, &flow->entrance->target.any, sizeof(union address)) == 0)
        loop_watch(fresh, &flow->handler, EPOLLIN);
    return flow;
}

static void take(struct handler *self) {
    struct flow arrived = {
        .handler = {answer}, .entrance = (struct entrance *)self, .chosen_length = sizeof arrived.chosen};
    memset(&arrived.client, 0, sizeof arrived.client);
    memset(&arrived.chosen, 0, sizeof arrived.chosen);
    struct iovec content = {bytes, sizeof bytes};
    struct msghdr message = message_of(&arrived, &content);
    ssize_t length = recvmsg(arrived.entrance->listener, &message, 0);
    if (length < 0) return;
    arrived.chosen_length = message.msg_controllen;
    struct flow *flow = flow_like(&arrived);
    flow->used = ++ticks;
    send(flow->socket, bytes, length, 0);
}

void relay_udp(int listener, union address target) {
    struct entrance *entrance = malloc(sizeof *entrance);
    if (!entrance) die("allocate");
    *entrance = (struct entrance){{take}, listener, target};
    if (setsockopt(listener, IPPROTO_IPV6, IPV6_RECVPKTINFO, &(int){1}, sizeof(int)) < 0)
        setsockopt(listener, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int));
    setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &(int){QUEUE_BYTES}, sizeof(int));
    loop_watch(listener, &entrance->handler, EPOLLIN);
}
