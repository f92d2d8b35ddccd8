#include "network.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <net/route.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "util.h"

static struct sockaddr socket_address(in_addr_t address) {
    union {
        struct sockaddr_in in;
        struct sockaddr any;
    } result = {.in = {.sin_family = AF_INET, .sin_addr.s_addr = address}};
    return result.any;
}

static bool bring_up(int control, const char *name) {
    struct ifreq request = {.ifr_flags = IFF_UP | IFF_MULTICAST};
    strcpy(request.ifr_name, name);
    return ioctl(control, SIOCSIFFLAGS, &request) == 0 || fail("bring up %s", name);
}

static bool configure_ethernet(int control, const char *address, struct reader *payload) {
    uint8_t prefix = read_u8(payload);
    const char *gateway = read_text(payload);
    struct ifreq mtu = {.ifr_name = "eth0", .ifr_mtu = read_u32(payload)};
    struct ifreq own = {.ifr_name = "eth0", .ifr_addr = socket_address(inet_addr(address))};
    struct ifreq mask = {.ifr_name = "eth0", .ifr_netmask = socket_address(htonl(~0ULL << (32 - prefix)))};
    struct rtentry route = {
        .rt_dst = socket_address(INADDR_ANY),
        .rt_genmask = socket_address(INADDR_ANY),
        .rt_gateway = socket_address(inet_addr(gateway)),
        .rt_flags = RTF_UP | RTF_GATEWAY,
    };
    /* With no IPv6 route, its link-local chatter would only wake idle clones. A kernel may lack the switch. */
    write_file("/proc/sys/net/ipv6/conf/eth0/disable_ipv6", "1");
    if (ioctl(control, SIOCSIFMTU, &mtu) < 0 || ioctl(control, SIOCSIFADDR, &own) < 0 ||
        ioctl(control, SIOCSIFNETMASK, &mask) < 0) {
        return fail("give eth0 the address %s", address);
    }
    return bring_up(control, "eth0") && (ioctl(control, SIOCADDRT, &route) == 0 || fail("add the default route"));
}

bool network_configure(struct reader *payload) {
    const char *address = read_text(payload);
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool configured = bring_up(control, "lo") && (!*address || configure_ethernet(control, address, payload)) &&
                      write_file("/proc/sys/net/ipv4/ping_group_range", "0 2147483647") &&
                      write_file("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    close_descriptor(&control);
    return configured;
}
