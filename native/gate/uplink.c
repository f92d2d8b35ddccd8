/*
 * Makes the router's uplink, and becomes the program that serves it, as pasta does, once a packet wants to leave there.
 * Most VMs never send one, since the gate carries TCP and DNS. The kernel holds that packet while it asks for the
 * gateway's hardware address: first of this process, and then on the link, until the program answers.
 *
 * The program stays in the host's network namespace. The AppArmor profiles of pasta let it open no other process's
 * namespaces, so it gets them as from Podman: it starts in the user namespace, and finds the network namespace mounted
 * below /run/user.
 */
#include <fcntl.h>
#include <linux/if_tun.h>
#include <linux/rtnetlink.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../shared/link_settings.h"
#include "gate.h"

#define MOUNTED_NAMESPACE "/run/user/0/netns/router"

enum { PROBE_PAUSE_MS = 10, PROBES = 6000 };

struct uplink {
    const char *tap, *mtu, *address, *gateway, *ipv6_address, *ipv6_gateway;
};

/* The kernel ends a helper with its keeper, but forgets that as AppArmor attaches a profile. */
static void end_with_keeper(void) {
    if (access("/sys/module/apparmor", F_OK) < 0) return;
    int helper = syscall(SYS_pidfd_open, getpid(), 0), keeper = syscall(SYS_pidfd_open, getppid(), 0);
    if (helper < 0 || keeper < 0 || fork() != 0) return;
    close(STDOUT_FILENO);
    poll((struct pollfd[]){{helper, POLLIN, 0}, {keeper, POLLIN, 0}}, 2, -1);
    syscall(SYS_pidfd_send_signal, helper, SIGKILL, NULL, 0);
    _exit(0);
}

/* The mount is private to this process. */
static void mount_namespace(int namespace) {
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", namespace);
    const char *hidden = access("/run/user", F_OK) == 0 ? "/run/user" : "/run";
    if (unshare(CLONE_NEWNS) < 0 || mount("tmpfs", hidden, "tmpfs", 0, NULL) < 0) die("make a mount namespace");
    mkdir("/run/user", 0700);
    if (mkdir("/run/user/0", 0700) < 0 || mkdir("/run/user/0/netns", 0700) < 0 ||
        mknod(MOUNTED_NAMESPACE, S_IFREG | 0600, 0) < 0 || mount(source, MOUNTED_NAMESPACE, NULL, MS_BIND, NULL) < 0)
        die("mount the VM's network namespace");
}

/* Before Linux 5.16 the packets that wait are dropped as the program opens the tap, so there it starts at once. */
static bool can_wait(void) { return access("/proc/sys/net/ipv4/conf/all/arp_evict_nocarrier", F_OK) == 0; }

static void ask_here_first(const char *neighbours, const char *tap) {
    struct netlink_request request = {{NLMSG_LENGTH(sizeof request.table), RTM_SETNEIGHTBL, 0, 0, 0}, .room = {0}};
    netlink_add(&request, NDTA_NAME, neighbours, strlen(neighbours) + 1);
    struct rtattr *settings = netlink_add(&request, NDTA_PARMS, NULL, 0);
    netlink_add(&request, NDTPA_IFINDEX, &(uint32_t){if_nametoindex(tap)}, 4);
    netlink_add(&request, NDTPA_APP_PROBES, &(uint32_t){1}, 4);
    netlink_add(&request, NDTPA_MCAST_PROBES, &(uint32_t){PROBES}, 4);
    netlink_add(&request, NDTPA_RETRANS_TIME, &(uint64_t){PROBE_PAUSE_MS}, 8);
    netlink_enclose(&request, settings);
    if (!netlink_send(&request)) die("set up the uplink's neighbours");
}

static void turn_off(const char *tap, int setting) {
    if (!set_link_setting(tap, AF_INET, setting, 0)) die("set up the uplink");
}

/* Returns a socket that hears of the router's neighbours. */
static int make_uplink(const void *argument) {
    const struct uplink *uplink = argument;
    /* A tap that goes with its namespace spares the program's exit a wait of some 30 ms for the kernel. */
    int device = open_tap(uplink->tap);
    if (ioctl(device, TUNSETPERSIST, 1) < 0) die("keep the uplink");
    close(device);
    bool read_only = sysctls_are_read_only();
    if (read_only && !route_only_ipv4(uplink->tap)) die("turn forwarding on");
    /* The tap has no carrier until the program opens it, and a namespace inherits these from the host. */
    if (!read_only) set_sysctl("ipv4/conf", "all", "ignore_routes_with_linkdown", 0);
    turn_off(uplink->tap, IPV4_DEVCONF_IGNORE_ROUTES_WITH_LINKDOWN);
    set_mtu(uplink->tap, atoi(uplink->mtu));
    bring_up("lo", "127.0.0.1", NULL);
    bring_up(uplink->tap, uplink->address, "255.255.255.252");
    add_default_route(uplink->gateway);
    ask_here_first("arp_cache", uplink->tap);
    if (can_wait()) turn_off(uplink->tap, IPV4_DEVCONF_ARP_EVICT_NOCARRIER);
    if (*uplink->ipv6_address) {
        add_ipv6_address(uplink->tap, uplink->ipv6_address, 64);
        add_ipv6_route(uplink->tap, "::", 0, uplink->ipv6_gateway);
        ask_here_first("ndisc_cache", uplink->tap);
        if (can_wait()) set_sysctl("ipv6/conf", uplink->tap, "ndisc_evict_nocarrier", 0);
    }
    int news = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    struct sockaddr_nl neighbours = {.nl_family = AF_NETLINK, .nl_groups = RTMGRP_NEIGH};
    if (bind(news, (struct sockaddr *)&neighbours, sizeof neighbours) < 0) die("listen for the uplink's first packet");
    return news;
}

void start_uplink(void) {
    struct uplink uplink;
    uplink.tap = next_word();
    uplink.mtu = next_word();
    uplink.address = next_word();
    uplink.gateway = next_word();
    uplink.ipv6_address = next_word();
    uplink.ipv6_gateway = next_word();
    int news = in_router(make_uplink, &uplink), namespace = open("netns", O_RDONLY | O_CLOEXEC);
    join_users();
    announce_ready();
    dup2(STDERR_FILENO, STDOUT_FILENO);

    /* News that was lost for want of room may have been the question. */
    struct nlmsghdr head = {0};
    while (can_wait() && head.nlmsg_type != RTM_GETNEIGH && recv(news, &head, sizeof head, 0) > 0) continue;
    end_with_keeper();
    mount_namespace(namespace);
    char **program = other_words();
    signal(SIGPIPE, SIG_DFL);
    execv(program[0], program);
    die(program[0]);
}
