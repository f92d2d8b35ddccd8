/* Joins the services' interfaces and the fake world's. A link's faults are those that a gate applies between VMs. */
#include "../../native/gate/switch.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/ip.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../network.h"
#include "exact.h"

enum { DESTINATION = OFFLOAD_BYTES, SOURCE = DESTINATION + ETH_ALEN, TYPE = SOURCE + ETH_ALEN, DNS_PORT = 53 };

/* Every hardware address is these two bytes and an IPv4 address. */
static const uint8_t MAKER[] = {0x52, 0x55};

static struct port {
    struct handler handler;
    int tap, service;
    in_addr_t address, mask;
} ports[(MAX_SERVICES + 1) * MAX_INTERFACES];
static struct port *ports_end = ports;

static void release(void);

static struct timer delays = {.rings = release};

static void release(void) {
    long micros = conditions_release();
    timer_set(&delays, micros ? monotonic_nanos() + micros * 1000 : 0);
}

static struct port *port_at(in_addr_t address) {
    for (struct port *port = ports; port < ports_end; port++) {
        if (port->address == address) return port;
    }
    return NULL;
}

static void address_frame(unsigned char *at, in_addr_t address) {
    memcpy(mempcpy(at, MAKER, sizeof MAKER), &address, sizeof address);
}

void to_guest(const void *frame, size_t length) {
    in_addr_t address;
    memcpy(&address, (const char *)frame + DESTINATION + sizeof MAKER, sizeof address);
    struct port *port = port_at(address);
    if (port && port->tap >= 0 && write(port->tap, frame, length) < 0) return;
}

void to_member(const unsigned char *frame, size_t length) { to_guest(frame, length); }

/* Hardware addresses follow from IP addresses, so the switch can answer for anyone. */
static void answer_arp(const struct port *port, unsigned char *frame, size_t length) {
    struct __attribute__((packed)) {
        struct arphdr head;
        unsigned char sender[ETH_ALEN];
        in_addr_t sender_address;
        unsigned char target[ETH_ALEN];
        in_addr_t target_address;
    } *arp = (void *)(frame + SHORTEST_FRAME);
    if (length < SHORTEST_FRAME + sizeof *arp || arp->head.ar_op != htons(ARPOP_REQUEST)) return;
    in_addr_t wanted = arp->target_address;
    arp->head.ar_op = htons(ARPOP_REPLY);
    address_frame(arp->sender, arp->sender_address = wanted);
    address_frame(arp->target, arp->target_address = port->address);
    address_frame(frame + SOURCE, wanted);
    address_frame(frame + DESTINATION, port->address);
    if (wanted != port->address) to_guest(frame, length);
}

static void forward(const struct port *to, unsigned char *frame, size_t length) {
    address_frame(frame + DESTINATION, to->address);
    conditions_apply(frame, length);
}

static bool is_neighbour(const struct port *port, in_addr_t address) {
    return !((port->address ^ address) & port->mask);
}

static void route(const struct port *from, unsigned char *frame, size_t length) {
    struct __attribute__((packed)) {
        struct iphdr ip;
        uint16_t source_port, port;
    } packet;
    if (length < SHORTEST_FRAME + sizeof packet) return;
    memcpy(&packet, frame + SHORTEST_FRAME, sizeof packet);
    address_frame(frame + SOURCE, from->address);
    struct port *to = port_at(packet.ip.daddr);
    uint16_t port = packet.ip.protocol == IPPROTO_TCP || packet.ip.protocol == IPPROTO_UDP ? ntohs(packet.port) : 0;
    if (frame[DESTINATION] & 1) {
        for (to = ports; to < ports_end; to++) {
            if (to != from && is_neighbour(from, to->address)) forward(to, frame, length);
        }
    } else if (to && to->service != WORLD) {
        if (from->service == WORLD || is_neighbour(from, to->address)) forward(to, frame, length);
    } else if (to && (packet.ip.protocol == IPPROTO_TCP ? world_listens_on(port) : port == DNS_PORT || !port)) {
        forward(to, frame, length);
    } else if (to || !is_neighbour(from, packet.ip.daddr)) {
        struct __attribute__((packed)) {
            in_addr_t sender, address;
            uint8_t protocol;
            uint32_t port;
        } fields = {from->address, packet.ip.daddr, packet.ip.protocol, port};
        tell(EVENT_REFUSED, &fields, sizeof fields, NULL, 0);
        reset_connection(frame, length);
    }
}

/* Returns false if nothing was waiting. */
static bool take_frame(const struct port *port) {
    static unsigned char frame[SHORTEST_FRAME + IP_MAXPACKET];
    ssize_t length = read(port->tap, frame, sizeof frame);
    int type = length < SHORTEST_FRAME ? 0 : frame[TYPE] << 8 | frame[TYPE + 1];
    if (type == ETH_P_ARP) answer_arp(port, frame, length);
    if (type == ETH_P_IP) route(port, frame, length);
    release();
    return length > 0;
}

static void ready(struct handler *self) { take_frame((struct port *)self); }

bool switch_plug(int service, struct reader *plan) {
    for (int i = 0, count = read_u8(plan); i < count; i++) {
        struct nic nic;
        if (!network_read_interface(plan, &nic)) return false;
        struct port *port = port_at(nic.address.s_addr);
        if (!port) port = ports_end++;
        int tap = open("/dev/net/tun", O_RDWR | O_CLOEXEC | O_NONBLOCK);
        *port = (struct port){{ready}, tap, service, nic.address.s_addr, htonl(~0ULL << (32 - nic.prefix))};
        struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR};
        snprintf(request.ifr_name, sizeof request.ifr_name, "eth%d", i);
        if (ioctl(tap, TUNSETIFF, &request) < 0 || ioctl(tap, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4) < 0)
            return fail("make a network interface");
        loop_watch(tap, &port->handler, EPOLLIN);
    }
    return true;
}

/* What it has sent so far still arrives. */
void switch_unplug(int service) {
    for (struct port *port = ports; port < ports_end; port++) {
        if (port->service != service || port->tap < 0) continue;
        while (take_frame(port)) continue;
        loop_unwatch(port->tap);
        close_descriptor(&port->tap);
    }
}

void switch_set_condition(const struct reader *fields) {
    conditions_set(fields->at, fields->left);
    release();
}
