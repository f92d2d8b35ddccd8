#include "network.h"

#include <errno.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <net/route.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "boot.h"
#include "localhost.h"
#include "loopback.h"
#include "phases.h"
#include "util.h"

static struct nic nics[MAX_INTERFACES];
static int control, control6;
/* The kernel's numbers for the interfaces. */
static int interfaces[MAX_INTERFACES];

static struct sockaddr socket_address(in_addr_t address) {
    union {
        struct sockaddr_in in;
        struct sockaddr any;
    } result = {.in = {.sin_family = AF_INET, .sin_addr.s_addr = address}};
    return result.any;
}

static bool set(const char *name, int operation, struct ifreq request) {
    strcpy(request.ifr_name, name);
    return ioctl(control, operation, &request) == 0 || fail("configure %s", name);
}

static bool set_ipv4(char *name, const struct nic *nic) {
    struct ifreq mac = {.ifr_hwaddr.sa_family = ARPHRD_ETHER};
    memcpy(mac.ifr_hwaddr.sa_data, nic->mac, sizeof nic->mac);
    struct rtentry route = {
        .rt_dst = socket_address(INADDR_ANY),
        .rt_genmask = socket_address(INADDR_ANY),
        .rt_gateway = socket_address(nic->gateway.s_addr),
        .rt_flags = RTF_UP | RTF_GATEWAY,
        .rt_dev = name,
    };
    /* Dropping the address first drops its routes. */
    return set(name, SIOCSIFADDR, (struct ifreq){.ifr_addr = socket_address(INADDR_ANY)}) &&
           set(name, SIOCSIFHWADDR, mac) && set(name, SIOCSIFMTU, (struct ifreq){.ifr_mtu = nic->mtu}) &&
           set(name, SIOCSIFADDR, (struct ifreq){.ifr_addr = socket_address(nic->address.s_addr)}) &&
           set(name, SIOCSIFNETMASK,
               (struct ifreq){.ifr_netmask = socket_address(htonl(~0ULL << (32 - nic->prefix)))}) &&
           set(name, SIOCSIFFLAGS, (struct ifreq){.ifr_flags = IFF_UP | IFF_MULTICAST}) &&
           (!nic->leads_out || ioctl(control, SIOCADDRT, &route) == 0 || errno == EEXIST ||
            fail("add the default route"));
}

static bool set_ipv6(int index, const struct in6_addr *old, const struct in6_addr *new) {
    struct {
        struct in6_addr address;
        uint32_t prefix;
        int interface;
    } gone = {*old, 128, index}, own = {*new, 128, index};
    struct in6_rtmsg route = {
        .rtmsg_gateway.s6_addr = {0xfe, 0x80, [15] = 1}, .rtmsg_flags = RTF_UP | RTF_GATEWAY, .rtmsg_ifindex = index};
    if (!IN6_IS_ADDR_UNSPECIFIED(old)) ioctl(control6, SIOCDIFADDR, &gone);
    if (IN6_IS_ADDR_UNSPECIFIED(new)) {
        ioctl(control6, SIOCDELRT, &route);
        return true;
    }
    /* A kernel without IPv6, or a workload that has turned it off, does without. */
    if (ioctl(control6, SIOCSIFADDR, &own) < 0) return control6 < 0 || errno == EACCES || fail("set the IPv6 address");
    return !IN6_IS_ADDR_UNSPECIFIED(old) || ioctl(control6, SIOCADDRT, &route) == 0 || errno == EEXIST ||
           fail("add the default IPv6 route");
}

static bool set_nic(int index, const struct nic *nic) {
    char name[IFNAMSIZ], path[64];
    snprintf(name, sizeof name, "eth%d", index);
    struct nic *old = &nics[index];
    if (in_sandbox) return *old = *nic, true;
    if (old->mtu == 0) {
        interfaces[index] = if_nametoindex(name);
        /* A link-local address, and the chatter that comes with it, would only wake idle clones. */
        static const char *settings[][2] = {{"addr_gen_mode", "1"}, {"accept_dad", "0"}, {"accept_ra", "0"}};
        for (size_t i = 0; i < COUNT(settings); i++) {
            snprintf(path, sizeof path, "/proc/sys/net/ipv6/conf/%s/%s", name, settings[i][0]);
            write_file(path, settings[i][1]);
        }
    }
    if (memcmp(old, nic, offsetof(struct nic, ipv6)) != 0 && !set_ipv4(name, nic)) return false;
    if (memcmp(&old->ipv6, &nic->ipv6, sizeof nic->ipv6) != 0 && !set_ipv6(interfaces[index], &old->ipv6, &nic->ipv6))
        return false;
    *old = *nic;
    return true;
}

const struct nic *network_interface(unsigned index) { return &nics[index]; }

bool network_has_address(const struct in6_addr *address) {
    for (const struct nic *nic = nics; nic < nics + MAX_INTERFACES; nic++) {
        if (IN6_IS_ADDR_V4MAPPED(address) ? nic->address.s_addr == address->s6_addr32[3]
                                          : IN6_ARE_ADDR_EQUAL(&nic->ipv6, address))
            return true;
    }
    return false;
}

void network_settle(void) {
    static int timeout_ms = 1200;
    struct ifreq first = {.ifr_name = "eth0"};
    for (; !in_sandbox && nics[0].mtu && timeout_ms > 0; timeout_ms -= 20) {
        bool running = ioctl(control, SIOCGIFFLAGS, &first) < 0 || first.ifr_flags & IFF_RUNNING;
        /* One more pause lets it send what it sends then. */
        if (running) timeout_ms = 0;
        usleep(20000);
    }
}

bool network_init(void) {
    if (in_sandbox) return true;
    /* One multicast report, rather than a second one some time later. */
    write_file("/proc/sys/net/ipv6/mld_qrv", "1");
    control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    control6 = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return set("lo", SIOCSIFFLAGS, (struct ifreq){.ifr_flags = IFF_UP}) &&
           write_file("/proc/sys/net/ipv4/ping_group_range", "0 2147483647") &&
           write_file("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
}

bool network_read_interface(struct reader *plan, struct nic *nic) {
    const void *bytes = read_bytes(plan, sizeof *nic);
    if (bytes) memcpy(nic, bytes, sizeof *nic);
    plan->bad |= !bytes || nic->prefix > 32;
    return is_whole(plan);
}

bool network_set_interfaces(struct reader *plan) {
    int count = read_u8(plan);
    plan->bad |= count > MAX_INTERFACES;
    for (int i = 0; i < count; i++) {
        struct nic nic = {0};
        if (!network_read_interface(plan, &nic) || !set_nic(i, &nic)) return false;
    }
    return true;
}

bool network_apply(struct reader *payload) {
    static struct reader last;
    struct reader plan = *payload;
    if (plan.left == 0 || (plan.left == last.left && memcmp(plan.at, last.at, plan.left) == 0)) return true;
    /* A plan that fails half-way has undone the last. */
    last.left = 0;
    if (!network_set_interfaces(payload)) return false;
    struct reader published = *payload;
    loopback_publish(nics[0].address, payload);
    if (!localhost_forward(nics[0].gateway, published, payload) || !is_whole(payload)) return false;
    free(last.at);
    last = (struct reader){.at = malloc(plan.left), .left = plan.left};
    if (!last.at) die("allocate");
    memcpy(last.at, plan.at, plan.left);
    return phase_end(&phases, "set up the network");
}
