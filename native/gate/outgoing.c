/*
 * Carries the guest's outgoing TCP over the user's own sockets. The router's rules drop each SYN that the policy
 * allows, and log it to this process, which connects from the host. Only then does it send the SYN again, from inside
 * the router: the rules either lead it to a listener here or, if the host could not connect, answer with a reset. So
 * the guest's connect succeeds exactly if the host's does, and both ends speak to a kernel's TCP. A connection
 * whose SYN the rules have marked is screened.
 */
#include <errno.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "checksum.h"
#include "gate.h"

/* After the C library's, whose definitions they then leave alone. */
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netlink.h>

/* TcpRelay.java has these as well. */
enum { LOG_GROUP = 2, REFUSED_MARK = 1 };
enum { MAX_ATTEMPTS = 4096, MAX_SYN_BYTES = 2048, QUEUE_BYTES = 4 << 20 };
/* A guest that has not come for its connection after this many ticks has given up. */
enum { TICK_SECONDS = 30, TICKS_TO_LIVE = 5 };

struct attempt {
    struct handler handler;
    struct attempt *next;
    union address target;
    in_port_t source_port;
    int socket, ticks;
    uint8_t mark;
    bool connected;
    size_t length;
    unsigned char syn[];
};

/* Those that connected last come first, so one that its guest gave up is never taken for a fresh one. */
static struct attempt *attempts;
static int attempt_count, logged, timer, listener, raw4, raw6;
static in_port_t listener_port;

static void set_timer(time_t seconds) {
    timerfd_settime(timer, 0, &(struct itimerspec){{seconds, 0}, {seconds, 0}}, NULL);
}

static void enlist(struct attempt *attempt) {
    attempt->next = attempts;
    attempts = attempt;
    if (attempt_count++ == 0) set_timer(TICK_SECONDS);
}

static void delist(struct attempt *attempt) {
    struct attempt **link = &attempts;
    while (*link != attempt) link = &(*link)->next;
    *link = attempt->next;
    if (--attempt_count == 0) set_timer(0);
}

static void give_up(struct attempt *attempt) {
    delist(attempt);
    close(attempt->socket);
    free(attempt);
}

static void send_again(const unsigned char *syn, size_t length, union address target, int mark) {
    int raw = target.any.sa_family == AF_INET ? raw4 : raw6;
    target.v4.sin_port = 0;
    setsockopt(raw, SOL_SOCKET, SO_MARK, &mark, sizeof mark);
    sendto(raw, syn, length, 0, &target.any, sizeof target);
}

static void conclude(struct handler *self) {
    struct attempt *attempt = (struct attempt *)self;
    int error = 0;
    getsockopt(attempt->socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    send_again(attempt->syn, attempt->length, attempt->target, error ? REFUSED_MARK : 0);
    if (error) return give_up(attempt);
    loop_unwatch(attempt->socket);
    attempt->connected = true;
    attempt->ticks = 0;
    delist(attempt);
    enlist(attempt);
}

static bool parse(const unsigned char *packet, size_t length, union address *target, in_port_t *source_port) {
    union {
        struct iphdr v4;
        struct ip6_hdr v6;
    } ip;
    struct tcphdr tcp;
    size_t offset;
    if (length < sizeof ip) return false;
    memcpy(&ip, packet, sizeof ip);
    if (ip.v4.version == 4 && ip.v4.protocol == IPPROTO_TCP) {
        *target = (union address){.v4 = {.sin_family = AF_INET, .sin_addr = {ip.v4.daddr}}};
        offset = 4 * ip.v4.ihl;
    } else if (ip.v4.version == 6 && ip.v6.ip6_nxt == IPPROTO_TCP) {
        *target = (union address){.v6 = {.sin6_family = AF_INET6, .sin6_addr = ip.v6.ip6_dst}};
        offset = sizeof ip.v6;
    } else {
        return false;
    }
    if (length < offset + sizeof tcp) return false;
    memcpy(&tcp, packet + offset, sizeof tcp);
    target->v4.sin_port = tcp.dest;
    *source_port = tcp.source;
    return true;
}

/* A guest with checksum offload leaves the checksum to the last device on the way, which a logged packet never reaches.
 */
static void complete_checksum(unsigned char *packet, size_t length, bool ipv6) {
    size_t header = ipv6 ? sizeof(struct ip6_hdr) : 4 * (packet[0] & 0xf);
    uint32_t pseudo_header = IPPROTO_TCP + length - header;
    pseudo_header = ipv6 ? checksum_add(pseudo_header, packet + offsetof(struct ip6_hdr, ip6_src), 32)
                         : checksum_add(pseudo_header, packet + offsetof(struct iphdr, saddr), 8);
    unsigned char *field = packet + header + offsetof(struct tcphdr, check);
    memset(field, 0, sizeof(uint16_t));
    memcpy(field, &(uint16_t){checksum(packet + header, length - header, pseudo_header)}, sizeof(uint16_t));
}

static void dial(unsigned char *syn, size_t length, uint8_t mark) {
    struct attempt begun = {.handler = {conclude}, .length = length, .mark = mark};
    if (!parse(syn, length, &begun.target, &begun.source_port)) return;
    complete_checksum(syn, length, begun.target.any.sa_family == AF_INET6);
    for (const struct attempt *other = attempts; other; other = other->next) {
        if (!other->connected && other->source_port == begun.source_port && same_address(&other->target, &begun.target))
            return;
    }
    /* The guest sends it again. */
    struct attempt *attempt = attempt_count < MAX_ATTEMPTS && relay_has_room() ? malloc(sizeof begun + length) : NULL;
    if (!attempt) return;
    begun.socket = socket(begun.target.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    *attempt = begun;
    memcpy(attempt->syn, syn, length);
    enlist(attempt);
    if (connect(begun.socket, &begun.target.any, sizeof begun.target) == 0 || errno == EINPROGRESS)
        return loop_watch(begun.socket, &attempt->handler, EPOLLOUT);
    send_again(syn, length, begun.target, REFUSED_MARK);
    give_up(attempt);
}

static void read_log(struct handler *self) {
    (void)self;
    static struct nlmsghdr messages[16384 / sizeof(struct nlmsghdr)];
    int left = recv(logged, messages, sizeof messages, 0);
    for (struct nlmsghdr *message = messages; NLMSG_OK(message, left); message = NLMSG_NEXT(message, left)) {
        if (message->nlmsg_type != (NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_PACKET)) continue;
        uint32_t mark = 0;
        for (size_t at = NLMSG_SPACE(sizeof(struct nfgenmsg)); at + NLA_HDRLEN <= message->nlmsg_len;) {
            const struct nlattr *field = (void *)((char *)message + at);
            if (field->nla_len < NLA_HDRLEN || at + field->nla_len > message->nlmsg_len) break;
            /* The kernel puts the payload last. */
            if (field->nla_type == NFULA_MARK) memcpy(&mark, field + 1, sizeof mark);
            if (field->nla_type == NFULA_PAYLOAD) dial((void *)(field + 1), field->nla_len - NLA_HDRLEN, ntohl(mark));
            at += NLA_ALIGN(field->nla_len);
        }
    }
}

/* NAT may have changed the client's port; but any new connection to the same place is as good as another. */
static struct attempt *attempt_of(int client, const union address *peer) {
    union address target = {0};
    bool six = peer->any.sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(&peer->v6.sin6_addr);
    getsockopt(client, six ? IPPROTO_IPV6 : IPPROTO_IP, ORIGINAL_DESTINATION, &target, &(socklen_t){sizeof target});
    struct attempt *found = NULL;
    for (struct attempt *attempt = attempts; attempt; attempt = attempt->next) {
        if (!attempt->connected || !same_address(&attempt->target, &target)) continue;
        if (attempt->source_port == peer->v4.sin_port) return attempt;
        if (!found) found = attempt;
    }
    return found;
}

static void admit(struct handler *self) {
    (void)self;
    union address peer;
    for (int client; (client = accept4(listener, &peer.any, &(socklen_t){sizeof peer}, SOCK_NONBLOCK)) >= 0;) {
        struct attempt *attempt = attempt_of(client, &peer);
        if (attempt && attempt->mark) {
            screen_begin(client, attempt->socket, &attempt->target, attempt->mark);
        } else {
            relay_between(client, attempt ? attempt->socket : -1);
        }
        if (attempt) delist(attempt);
        free(attempt);
    }
}

static bool leads_out(int client) {
    union address own = {0};
    getsockname(client, &own.any, &(socklen_t){sizeof own});
    return own.v4.sin_port == listener_port || own.v4.sin_port == htons(DNS_PORT);
}

void outgoing_end_all(void) {
    /* The log may hold attempts that the earlier rules have allowed. Their guest sends them again. */
    while (listener_port && recv(logged, &(char){0}, 1, 0) > 0) continue;
    while (attempts) give_up(attempts);
    screen_end_all();
    relay_end_where(leads_out);
}

static void tick(struct handler *self) {
    (void)self;
    if (read(timer, &(uint64_t){0}, sizeof(uint64_t)) < 0) return;
    for (struct attempt *attempt = attempts, *next; attempt; attempt = next) {
        next = attempt->next;
        if (++attempt->ticks == TICKS_TO_LIVE) give_up(attempt);
    }
}

static void subscribe(void) {
    struct {
        struct nlmsghdr header;
        struct nfgenmsg group;
        struct nlattr command_field;
        _Alignas(NLA_ALIGNTO) struct nfulnl_msg_config_cmd command;
        _Alignas(NLA_ALIGNTO) struct nlattr mode_field;
        struct nfulnl_msg_config_mode mode;
    } request = {
        .header = {sizeof request, NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_CONFIG, NLM_F_REQUEST | NLM_F_ACK},
        .group = {.res_id = htons(LOG_GROUP)},
        .command_field = {NLA_HDRLEN + sizeof request.command, NFULA_CFG_CMD},
        .command = {NFULNL_CFG_CMD_BIND},
        .mode_field = {NLA_HDRLEN + sizeof request.mode, NFULA_CFG_MODE},
        .mode = {.copy_range = htonl(MAX_SYN_BYTES), .copy_mode = NFULNL_COPY_PACKET},
    };
    struct {
        struct nlmsghdr header;
        struct nlmsgerr outcome;
    } reply = {0};
    setsockopt(logged, SOL_SOCKET, SO_RCVBUF, &(int){QUEUE_BYTES}, sizeof(int));
    if (send(logged, &request, sizeof request, 0) < 0 || recv(logged, &reply, sizeof reply, 0) < 0 ||
        (errno = -reply.outcome.error))
        die("ask for the guest's connections");
}

/* All in one visit to the router, since each costs a process. The descriptors are shared, but not the variables. */
static int make_sockets(const void *argument) {
    const int *family = argument;
    const int kinds[][4] = {{logged, AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER},
                            {listener, *family, SOCK_STREAM, 0},
                            {raw4, AF_INET, SOCK_RAW, IPPROTO_RAW},
                            {raw6, *family, SOCK_RAW, IPPROTO_RAW}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        int made = socket(kinds[i][1], kinds[i][2] | SOCK_NONBLOCK, kinds[i][3]);
        if (dup2(made, kinds[i][0]) < 0) die("make a socket in the VM's namespace");
        close(made);
    }
    /* The SYN that is sent again reaches the listener through the router's loopback. */
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    if (ioctl(listener, SIOCSIFFLAGS, &loopback) < 0) die("bring the router's loopback up");
    return 0;
}

void outgoing_init(union address entrance) {
    static struct handler from_log = {read_log}, from_guest = {admit}, from_timer = {tick};
    if ((timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK)) < 0) die("make a timer");
    logged = dup(timer), listener = dup(timer), raw4 = dup(timer), raw6 = dup(timer);
    in_router(make_sockets, &(int){entrance.any.sa_family});
    subscribe();
    listener_port = entrance.v4.sin_port;
    loop_watch(logged, &from_log, EPOLLIN);
    loop_watch(bound(listener, entrance), &from_guest, EPOLLIN | EPOLLET);
    loop_watch(timer, &from_timer, EPOLLIN);
}
