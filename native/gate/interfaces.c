/* Sets up the interfaces of the network namespace that the process is in. */
#include <fcntl.h>
#include <net/if.h>
#include <net/route.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "gate.h"

static void control(int family, int operation, const void *request, const char *step) {
    int own = socket(family, SOCK_DGRAM, 0);
    if (ioctl(own, operation, request) < 0) die(step);
    close(own);
}

static void configure(const char *device, int operation, struct ifreq request) {
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", device);
    control(AF_INET, operation, &request, "set up an interface");
}

void set_mtu(const char *device, int mtu) { configure(device, SIOCSIFMTU, (struct ifreq){.ifr_mtu = mtu}); }

void bring_up(const char *device, const char *address, const char *mask) {
    configure(device, SIOCSIFADDR, (struct ifreq){.ifr_addr = address_of(address, 0).any});
    if (mask) configure(device, SIOCSIFNETMASK, (struct ifreq){.ifr_addr = address_of(mask, 0).any});
    configure(device, SIOCSIFFLAGS, (struct ifreq){.ifr_flags = IFF_UP});
}

void add_default_route(const char *gateway) {
    struct rtentry route = {
        .rt_dst.sa_family = AF_INET, .rt_gateway = address_of(gateway, 0).any, .rt_flags = RTF_UP | RTF_GATEWAY};
    control(AF_INET, SIOCADDRT, &route, "add a route");
}

void add_ipv6_address(const char *device, const char *address, uint32_t prefix) {
    struct {
        struct in6_addr address;
        uint32_t prefix;
        int interface;
    } own = {address_of(address, 0).v6.sin6_addr, prefix, if_nametoindex(device)};
    control(AF_INET6, SIOCSIFADDR, &own, "give the router an IPv6 address");
}

void add_ipv6_route(const char *device, const char *destination, int prefix, const char *gateway) {
    struct in6_rtmsg route = {.rtmsg_dst = address_of(destination, 0).v6.sin6_addr,
                              .rtmsg_dst_len = prefix,
                              .rtmsg_gateway = address_of(gateway ?: "::", 0).v6.sin6_addr,
                              .rtmsg_flags = RTF_UP | (gateway ? RTF_GATEWAY : 0),
                              .rtmsg_ifindex = if_nametoindex(device)};
    control(AF_INET6, SIOCADDRT, &route, "add an IPv6 route");
}

void set_sysctl(const char *group, const char *device, const char *name, int value) {
    char path[96];
    snprintf(path, sizeof path, "/proc/sys/net/%s/%s/%s", group, device, name);
    int file = open(path, O_WRONLY);
    if (dprintf(file, "%d", value) < 0) die(path);
    close(file);
}
