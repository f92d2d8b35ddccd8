/*
 * One interface's port on a named network. A member's hardware address ends in its IPv4 address, so a frame goes
 * straight to that member's socket, and a network needs no process or device of its own. What arrives goes to the guest
 * alone, never to its router.
 */
#include "switch.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <linux/filter.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "gate.h"

/* The daemon sends one byte when the VM leaves the network. */
enum { LEAVE_BYTES = 1 };
enum { FRAME_BYTES = 66 * 1024, QUEUE_BYTES = 4 << 20 };

static int nic, port;
static const char *socket_name;

/*
 * A guest cannot be given an interface while it runs. So a network that it joins then is one more address on another
 * network's interface, the carrier, and this port exchanges the two hardware addresses in the frames of its own.
 */
static unsigned char own_mac[ETH_ALEN] = {0x52, 0x55}, carrier_mac[ETH_ALEN] = {0x52, 0x55};
static bool is_carried;

/* Returns whether the frame is this network's. */
static bool claim(unsigned char *frame, size_t length) {
    enum { TYPE = 12, ARP_SENDER_MAC = 22, IP_SOURCE = 26, ARP_SENDER = 28 };
    unsigned char *ethernet = frame + OFFLOAD_BYTES;
    if (length < OFFLOAD_BYTES + ARP_SENDER + 4) return false;
    int type = ethernet[TYPE] << 8 | ethernet[TYPE + 1];
    if (type != ETH_P_IP && type != ETH_P_ARP) return false;
    if (memcmp(ethernet + (type == ETH_P_ARP ? ARP_SENDER : IP_SOURCE), own_mac + 2, 4) != 0) return false;
    memcpy(ethernet + ETH_ALEN, own_mac, ETH_ALEN);
    if (type == ETH_P_ARP) memcpy(ethernet + ARP_SENDER_MAC, own_mac, ETH_ALEN);
    return true;
}

static void deliver(const char *member, const void *frame, size_t length) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%.15s/%s", member, socket_name);
    sendto(port, frame, length, 0, (struct sockaddr *)&address, sizeof address);
}

void to_member(const unsigned char *frame, size_t length) {
    char member[INET_ADDRSTRLEN];
    deliver(inet_ntop(AF_INET, frame + OFFLOAD_BYTES + 2, member, sizeof member), frame, length);
}

void to_guest(const void *frame, size_t length) { send(nic, frame, length, MSG_DONTWAIT); }

static _Noreturn void send_frames(DIR *members, const char *own) {
    static unsigned char frame[FRAME_BYTES];
    const unsigned char *destination = frame + OFFLOAD_BYTES;
    for (;;) {
        ssize_t length = recv(nic, frame, sizeof frame, 0);
        if (length < SHORTEST_FRAME || (is_carried && !claim(frame, length))) continue;
        if (!(destination[0] & 1)) {
            to_member(frame, length);
            continue;
        }
        rewinddir(members);
        for (struct dirent *member; (member = readdir(members));) {
            if (member->d_name[0] != '.' && strcmp(member->d_name, own) != 0) deliver(member->d_name, frame, length);
        }
    }
}

/* On a thread of its own, it waits for no other member but to reset a connection, so two that send at once cannot block
 * each other. */
static void *receive_frames(void *unused) {
    static unsigned char frame[FRAME_BYTES];
    confine();
    for (long timeout = 0, before = 0;; before = timeout) {
        ssize_t length = recv(port, frame, sizeof frame, 0);
        if (length >= SHORTEST_FRAME) {
            if (is_carried && !(frame[OFFLOAD_BYTES] & 1)) memcpy(frame + OFFLOAD_BYTES, carrier_mac, ETH_ALEN);
            conditions_apply(frame, length);
        } else if (length == LEAVE_BYTES) {
            _exit(0);
        } else if (length > 0) {
            conditions_set(frame, length);
        }
        if ((timeout = conditions_release()) != before)
            setsockopt(port, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){timeout / 1000000, timeout % 1000000},
                       sizeof(struct timeval));
    }
    return unused;
}

static void open_nic(const char *tap) {
    struct sock_filter not_for_the_router[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_PKTTYPE),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PACKET_HOST, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, 0),
        BPF_STMT(BPF_RET | BPF_K, FRAME_BYTES),
    };
    struct sock_fprog filter = {sizeof not_for_the_router / sizeof *not_for_the_router, not_for_the_router};
    struct sockaddr_ll address = {AF_PACKET, htons(ETH_P_ALL), .sll_ifindex = if_nametoindex(tap)};
    nic = socket(AF_PACKET, SOCK_RAW, 0);
    if (setsockopt(nic, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) < 0 ||
        setsockopt(nic, SOL_PACKET, PACKET_VNET_HDR, &(int){1}, sizeof(int)) < 0 ||
        setsockopt(nic, SOL_PACKET, PACKET_IGNORE_OUTGOING, &(int){1}, sizeof(int)) < 0 || !address.sll_ifindex ||
        bind(nic, (struct sockaddr *)&address, sizeof address) < 0) {
        die(tap);
    }
    setsockopt(nic, SOL_SOCKET, SO_RCVBUF, &(int){QUEUE_BYTES}, sizeof(int));
    setsockopt(nic, SOL_SOCKET, SO_SNDBUF, &(int){QUEUE_BYTES}, sizeof(int));
}

void serve_switch(bool late) {
    const char *tap = next_word(), *folder = next_word(), *own = next_word();
    socket_name = next_word();
    if (late) {
        inet_pton(AF_INET, own, own_mac + 2);
        inet_pton(AF_INET, next_word(), carrier_mac + 2);
        is_carried = memcmp(own_mac, carrier_mac, ETH_ALEN) != 0;
    } else {
        join_router();
    }
    open_nic(tap);
    port = bound_in_folder(SOCK_DGRAM, socket_name);
    setsockopt(port, SOL_SOCKET, SO_SNDBUF, &(int){QUEUE_BYTES}, sizeof(int));
    setsockopt(port, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_usec = 50000}, sizeof(struct timeval));
    DIR *members = chdir(folder) < 0 ? NULL : opendir(".");
    if (!members) die(folder);
    pthread_t receiver;
    if (pthread_create(&receiver, NULL, receive_frames, NULL) != 0) die("start a thread");
    confine();
    announce_ready();
    send_frames(members, own);
}
