/* A VM's own user and network namespaces, and the tap in them. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "keeper.h"

static void write_file(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || write(file, text, strlen(text)) < 0) die(path);
    close(file);
}

static void map_to_root(const char *path, unsigned id) {
    char mapping[32];
    snprintf(mapping, sizeof mapping, "0 %u 1", id);
    write_file(path, mapping);
}

static void publish(const char *link, const char *kind) {
    char target[64];
    snprintf(target, sizeof target, "/proc/%d/ns/%s", getpid(), kind);
    unlink(link);
    if (symlink(target, link) < 0) die(link);
}

static void configure(int descriptor, int operation, const char *name, struct ifreq request) {
    strncpy(request.ifr_name, name, IFNAMSIZ - 1);
    if (ioctl(descriptor, operation, &request) < 0) die("set up the tap");
}

static struct ifreq with_address(in_addr_t address) {
    struct ifreq request = {0};
    memcpy(&request.ifr_addr, &(struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = address},
           sizeof request.ifr_addr);
    return request;
}

static int create_tap(const struct tap *tap) {
    int device = open("/dev/net/tun", O_RDWR | O_CLOEXEC);
    if (device < 0) die("open /dev/net/tun");
    /* No offload header: it would tie a snapshot to backends that have one, and a large MTU does the same work. */
    configure(device, TUNSETIFF, tap->name, (struct ifreq){.ifr_flags = IFF_TAP | IFF_NO_PI});

    struct ifreq mac = {.ifr_hwaddr.sa_family = ARPHRD_ETHER};
    unsigned char *octets = (unsigned char *)mac.ifr_hwaddr.sa_data;
    for (int i = 0; i < ETH_ALEN; i++) {
        if (sscanf(tap->mac + 3 * i, "%2hhx", &octets[i]) != 1) die("read the tap's MAC");
    }
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    configure(control, SIOCSIFHWADDR, tap->name, mac);
    configure(control, SIOCSIFMTU, tap->name, (struct ifreq){.ifr_mtu = tap->mtu});
    configure(control, SIOCSIFADDR, tap->name, with_address(inet_addr(tap->address)));
    configure(control, SIOCSIFNETMASK, tap->name, with_address(htonl(~0ULL << (32 - tap->prefix))));
    configure(control, SIOCSIFFLAGS, tap->name, (struct ifreq){.ifr_flags = IFF_UP});
    close(control);
    return device;
}

int namespace_create(const struct plan *plan) {
    uid_t uid = geteuid();
    gid_t gid = getegid();
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) < 0) die("create the VM's user and network namespaces");
    write_file("/proc/self/setgroups", "deny");
    map_to_root("/proc/self/uid_map", uid);
    map_to_root("/proc/self/gid_map", gid);
    publish("userns", "user");
    publish("netns", "net");
    for (int i = 0; i < plan->sysctl_count; i++) {
        if (access(plan->sysctls[i][0], F_OK) == 0) write_file(plan->sysctls[i][0], plan->sysctls[i][1]);
    }
    return create_tap(&plan->tap);
}

void namespace_join(void) {
    int user = open("userns", O_RDONLY | O_CLOEXEC), network = open("netns", O_RDONLY | O_CLOEXEC);
    if (setns(user, CLONE_NEWUSER) < 0 || setns(network, CLONE_NEWNET) < 0) die("join the VM's namespaces");
}
