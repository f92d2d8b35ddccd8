/* Settings of one network interface, made through netlink, which also works where a container's /proc/sys is read-only.
 */
#pragma once
#include <errno.h>
#include <linux/if_link.h>
#include <linux/ip.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct netlink_request {
    struct nlmsghdr head;
    union {
        struct ifinfomsg link;
        struct ndtmsg table;
        char room[112];
    };
};

static inline struct rtattr *netlink_add(struct netlink_request *request, int type, const void *value, size_t size) {
    struct rtattr *attribute = (struct rtattr *)((char *)request + request->head.nlmsg_len);
    *attribute = (struct rtattr){RTA_LENGTH(size), type};
    if (size) memcpy(RTA_DATA(attribute), value, size);
    request->head.nlmsg_len += RTA_SPACE(size);
    return attribute;
}

/* Makes an attribute hold all that were added after it. */
static inline void netlink_enclose(struct netlink_request *request, struct rtattr *outer) {
    outer->rta_len = (char *)request + request->head.nlmsg_len - (char *)outer;
}

/* Sets errno if it fails. */
static inline bool netlink_send(struct netlink_request *request) {
    struct {
        struct nlmsghdr head;
        struct nlmsgerr result;
    } reply;
    request->head.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
    int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    bool answered = send(kernel, request, request->head.nlmsg_len, 0) > 0 && recv(kernel, &reply, sizeof reply, 0) > 0;
    int error = answered ? -reply.result.error : errno;
    close(kernel);
    errno = error;
    return !error;
}

/* For IPv4 the setting is one of IPV4_DEVCONF_*, and for IPv6 it is IFLA_INET6_ADDR_GEN_MODE. */
static inline bool set_link_setting(const char *device, int family, int setting, uint32_t value) {
    struct netlink_request request = {{NLMSG_LENGTH(sizeof request.link), RTM_SETLINK, 0, 0, 0},
                                      .link.ifi_index = if_nametoindex(device)};
    struct rtattr *families = netlink_add(&request, IFLA_AF_SPEC, NULL, 0);
    struct rtattr *own = netlink_add(&request, family, NULL, 0);
    if (family == AF_INET) {
        struct rtattr *settings = netlink_add(&request, IFLA_INET_CONF, NULL, 0);
        netlink_add(&request, setting, &value, sizeof value);
        netlink_enclose(&request, settings);
    } else {
        netlink_add(&request, setting, &(uint8_t){value}, 1);
    }
    netlink_enclose(&request, own);
    netlink_enclose(&request, families);
    return netlink_send(&request);
}

/* A container's runtime mounts it so, and the mount cannot be undone from a user namespace. */
static inline bool sysctls_are_read_only(void) {
    return access("/proc/sys/net/ipv4/ip_forward", W_OK) < 0 && errno == EROFS;
}

/* What a router's sysctls would do for an interface that is still down. Netlink cannot turn on the forwarding of IPv6.
 */
static inline bool route_only_ipv4(const char *device) {
    return set_link_setting(device, AF_INET, IPV4_DEVCONF_FORWARDING, 1) &&
           (set_link_setting(device, AF_INET6, IFLA_INET6_ADDR_GEN_MODE, IN6_ADDR_GEN_MODE_NONE) ||
            errno == EAFNOSUPPORT);
}
