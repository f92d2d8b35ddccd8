/* Feeds the gate DNS queries and answers, the daemon's frames, and a network's frames, and checks what it sends. */
#include <errno.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <sys/uio.h>

#define main gate_main
#include "../gate/main.c"
#undef main
#include "../gate/switch.c"
#include "fuzz.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { ROUNDS = 60000, SOCKETS = 1024 };
enum { DNS = 10, NETFILTER, TIMER, PEER, NAMES, RESOLVERS, NIC, PORT, FIRST_SOCKET };

static struct handler *handlers[SOCKETS];
static bool taken[SOCKETS];
static unsigned long inputs, answers, resets, passed_on;
static size_t consumed;
static jmp_buf switch_done;
static int frames_left;

void loop_watch(int descriptor, struct handler *handler, uint32_t events) { handlers[descriptor] = handler; }
void loop_unwatch(int descriptor) { handlers[descriptor] = NULL; }
void loop_run(void) { really_exit(1); }
void join_users(void) {}
void join_router(void) {}
void confine(void) {}
int in_router(int (*work)(const void *), const void *argument) { return 0; }
int router_socket(int family, int type, int protocol) { return family == AF_NETLINK ? NETFILTER : DNS; }

static void add_query(void) {
    add_number(rand(), 2);
    add("\1\0\0\1\0\0\0\0\0\0", 10);
    if (one_in(2)) {
        add_text(ANY_TEXT("\2db", "\2DB", "\3web\3lab", "\4host\10internal", "\7example\3org", ""));
    } else {
        /* Around the longest that there may be. */
        for (int left = 245 + rand() % 16, label; left > 1; left -= 1 + label) {
            label = one_in(2) ? 63 : 1 + rand() % 63;
            if (label >= left) label = left - 1;
            add_number(label, 1);
            add_run('a', label);
        }
        add_number(0, 1);
    }
    add_number(htons(ANY_NUMBER(1, 1, 28)), 2);
    add_number(htons(1), 2);
}

static void add_resolvers(void) {
    for (int lines = rand() % 6; lines > 0; lines--) {
        const char *line =
            ANY_TEXT("nameserver 192.0.2.1\n", "nameserver\tfe80::1%2 # near\r\n", "search lab\n", " \n");
        add(line, strlen(line));
    }
}

static void add_daemon_frame(void) {
    add_number(ANY_NUMBER('Q', 'N', 'W', 'V', 'P'), 3);
    add_run(0, ANY_NUMBER(0, 4, 16, 16, 1023) + rand() % 4);
    if (!one_in(4)) add_query();
    memcpy(sample.bytes + 1, &(uint16_t){htons(sample.length - 3)}, 2);
}

static uint32_t any_member(void) { return htonl(0x0a000000 + rand() % (one_in(50) ? 200 : 4)); }

static void add_frame(void) {
    add_run(0, OFFLOAD_BYTES);
    for (int address = 0; address < 2; address++) {
        add_number(ANY_NUMBER(2, 2, 255), 2);
        add_number(any_member(), 4);
    }
    add_number(htons(ETH_P_IP), 2);
    add(&(struct iphdr){.version = 4, .ihl = 5, .protocol = IPPROTO_TCP, .saddr = rand(), .daddr = rand()}, 20);
    add(&(struct tcphdr){.source = rand(), .dest = rand(), .seq = rand(), .doff = 5, .syn = one_in(4)}, 20);
    add_run('x', one_in(100) ? FRAME_BYTES - rand() % 128 : one_in(2) ? 0 : rand() % 1500);
}

static void add_condition(void) {
    add_number(any_member(), 4);
    add_number(ANY_NUMBER(0, 0, 20), 4);
    add_number(ANY_NUMBER(0, 0, 100000), 4);
    add_number(rand() % 4, 4);
}

static void make(void (*add_input)(void)) {
    sample.length = consumed = 0;
    add_input();
    damage();
    inputs++;
}

static ssize_t hand_over(void *buffer, size_t size) {
    size_t count = sample.length - consumed < size ? sample.length - consumed : size;
    memcpy(buffer, sample.bytes + consumed, count);
    consumed += count;
    return count;
}

/* The part of a buffer that the last packet did not fill, which nothing may read. */
static struct iovec unfilled;

static void allow_unfilled(void) {
    ASAN_UNPOISON_MEMORY_REGION(unfilled.iov_base, unfilled.iov_len);
    unfilled.iov_len = 0;
}

static ssize_t receive_packet(void (*add_input)(void), void *buffer, size_t size) {
    allow_unfilled();
    make(add_input);
    size_t count = hand_over(buffer, size);
    unfilled = (struct iovec){(char *)buffer + count, size - count};
    ASAN_POISON_MEMORY_REGION(unfilled.iov_base, unfilled.iov_len);
    return count;
}

ssize_t PRETEND(recvfrom)(int socket, void *buffer, size_t size, int flags, void *from, socklen_t *length) {
    memset(from, 0, *length);
    return receive_packet(add_query, buffer, size);
}

static void add_answer(void) {
    add_query();
    sample.bytes[3] = rand() % 6;
}

ssize_t PRETEND(recv)(int socket, void *buffer, size_t size, int flags) {
    if (socket == PEER) return hand_over(buffer, size);
    if (socket != NIC && socket != PORT) return make(add_answer), hand_over(buffer, size);
    if (frames_left-- == 0) longjmp(switch_done, 1);
    ssize_t length = receive_packet(socket == PORT && one_in(8) ? add_condition : add_frame, buffer, size);
    /* One byte is the daemon's order to end. No guest can send it, since a short frame is not passed on. */
    return socket == PORT && length == 1 ? 0 : length;
}

static uint16_t sum_of(const uint8_t *bytes, size_t length, uint32_t sum) {
    for (size_t i = 0; i < length; i++) sum += bytes[i] << (i % 2 ? 0 : 8);
    return sum % 0xffff;
}

/* Only a forged segment has this time to live: damage does not write the rest of its start. */
static void check_frame(const uint8_t *frame, size_t length) {
    CHECK(length >= SHORTEST_FRAME && !__asan_region_is_poisoned((void *)frame, length));
    const uint8_t *ip = frame + SHORTEST_FRAME;
    if (length != SHORTEST_FRAME + 40 || memcmp(ip, "\x45\0\0\x28\0\0\0\0\x40\6", 10) != 0) return;
    CHECK(sum_of(ip, 20, 0) == 0 && sum_of(ip + 12, 28, IPPROTO_TCP + 20) == 0);
    resets++;
}

/* Set while the gate itself is the one that answers. */
static bool answering;

static void check_reply(const uint8_t *reply, size_t length) {
    size_t records = 16 * reply[7], end = length - records;
    CHECK(length <= 512 && length >= DNS_HEADER_BYTES + records && reply[2] & 0x80);
    CHECK(end <= sample.length && memcmp(reply, sample.bytes, 2) == 0);
    CHECK(memcmp(reply + DNS_HEADER_BYTES, sample.bytes + DNS_HEADER_BYTES, end - DNS_HEADER_BYTES) == 0);
    CHECK(reply[5] ? reply[end - 5] == 0 : end == DNS_HEADER_BYTES);
    answers += records > 0;
}

ssize_t PRETEND(sendto)(int socket, const void *bytes, size_t length, int flags, const void *to, socklen_t size) {
    CHECK(!__asan_region_is_poisoned((void *)bytes, length));
    if (socket == DNS && answering) check_reply(bytes, length);
    if (socket == NIC || socket == PORT) check_frame(bytes, length);
    passed_on += socket == NIC;
    return length;
}

ssize_t PRETEND(send)(int socket, const void *bytes, size_t length, int flags) {
    return PRETEND(sendto)(socket, bytes, length, flags, NULL, 0);
}

ssize_t PRETEND(writev)(int socket, const struct iovec *parts, int count) {
    size_t length = 0;
    for (int i = 0; i < count; length += parts[i++].iov_len)
        CHECK(!__asan_region_is_poisoned(parts[i].iov_base, parts[i].iov_len));
    const uint8_t *header = parts[0].iov_base;
    CHECK(length == 3u + (header[1] << 8 | header[2]));
    return one_in(50) ? -1 : (ssize_t)length;
}

int PRETEND(socket)(int family, int type, int protocol) {
    int free = FIRST_SOCKET;
    while (taken[free]) CHECK(++free < SOCKETS);
    taken[free] = true;
    return free;
}

int PRETEND(close)(int descriptor) {
    if (descriptor < 0) return 0;
    CHECK(descriptor < FIRST_SOCKET || taken[descriptor]);
    taken[descriptor] = false;
    handlers[descriptor] = NULL;
    return 0;
}

int PRETEND(getsockopt)(int socket, int level, int name, int *value, socklen_t *size) { return *value = 0; }
int PRETEND(accept4)(int listener, void *from, socklen_t *length, int flags) { return handlers[PEER] ? -1 : PEER; }
int PRETEND(timerfd_create)(int clock, int flags) { return TIMER; }
int PRETEND(openat)(int folder, const char *path, int flags) {
    if (strcmp(path, "lookups") == 0) return -1;
    return *path == '/' ? RESOLVERS : NAMES;
}

ssize_t PRETEND(read)(int file, void *buffer, size_t size) {
    static const char names[] = "\ndb\nweb.lab\n";
    if (file == NAMES) memcpy(buffer, names, sizeof names);
    if (file != RESOLVERS) return file == NAMES ? sizeof names - 1 : size;
    answering = false;
    return make(add_resolvers), hand_over(buffer, size);
}

/* A network with more members than an answer can hold. */
static int listed;
DIR *PRETEND(opendir)(const char *path) { return (DIR *)&listed; }
DIR *PRETEND(fdopendir)(int file) { return (DIR *)&listed; }
int PRETEND(dirfd)(DIR *folder) { return 0; }
void PRETEND(rewinddir)(DIR *folder) { listed = rand() % 20; }

struct dirent *PRETEND(readdir)(DIR *folder) {
    static struct dirent entry;
    listed++;
    sprintf(entry.d_name, listed % 7 ? "10.0.0.%d" : ".%d", listed);
    return listed <= 20 ? &entry : NULL;
}

int PRETEND(clock_gettime)(clockid_t clock, struct timespec *now) {
    static long micros;
    micros += rand() % 2000;
    *now = (struct timespec){micros / 1000000, micros % 1000000 * 1000};
    return 0;
}

static void resolve(const struct query *query) {
    if (one_in(3)) return dns_fail(query, NO_SUCH_NAME);
    if (one_in(2)) return warden_ask(query);
    /* It keeps a copy of the whole buffer. */
    allow_unfilled();
    upstream_ask(query);
}

static void attend(int descriptor) {
    answering = descriptor == DNS;
    if (handlers[descriptor]) handlers[descriptor]->ready(handlers[descriptor]);
    allow_unfilled();
}

static void fuzz_names(void) {
    warden_init("warden.sock");
    upstream_init();
    dns_serve(resolve);
    dns_add_members("members");
    dns_add_name("host.internal", "192.0.2.2");
    for (int round = 0; round < ROUNDS; round++) {
        attend(DNS);
        attend(FIRST_SOCKET + rand() % 8);
        if (one_in(4)) make(add_daemon_frame), attend(PEER);
        if (one_in(16)) attend(NETFILTER);
        if (round % 8192 < 4096 && one_in(16)) attend(TIMER);
    }
}

static void fuzz_switch(void) {
    nic = NIC;
    port = PORT;
    socket_name = "port.sock";
    frames_left = ROUNDS;
    if (!setjmp(switch_done)) send_frames(opendir("."), "10.0.0.1");
    frames_left = ROUNDS;
    if (!setjmp(switch_done)) receive_frames(NULL);
}

int main(void) {
    fuzz_begin();
    /* A guided run ends within the first. */
    one_in(2) ? (fuzz_names(), fuzz_switch()) : (fuzz_switch(), fuzz_names());
    CHECK(answers > 1000 && resets > 100 && passed_on > 1000);
    fuzz_end(inputs);
}
