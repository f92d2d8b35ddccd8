/* A VM's own user and network namespaces, and the taps in them. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../shared/link_settings.h"
#include "keeper.h"

static int user_namespace, network_namespace;
static pid_t founder;

static void write_file(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0 || write(file, text, strlen(text)) < 0) die(path);
    close(file);
}

static const char *file_of(pid_t process, const char *name) {
    static char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return path;
}

static void map_to_root(const char *path, unsigned id) {
    char mapping[32];
    snprintf(mapping, sizeof mapping, "0 %u 1", id);
    write_file(path, mapping);
}

static int hold(const char *path, const char *link) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    unlink(link);
    if (descriptor < 0 || symlink(path, link) < 0) die(link);
    return descriptor;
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

static int create_tap(const struct tap *tap, bool by_name, uid_t owner) {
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
    if (sysctls_are_read_only() && !route_only_ipv4(tap->name)) die("turn forwarding on");
    configure(control, SIOCSIFFLAGS, tap->name, (struct ifreq){.ifr_flags = IFF_UP});
    close(control);
    /* It lasts until its namespace goes, so that a VMM's exit does not wait for the kernel to take it down. */
    if (ioctl(device, TUNSETPERSIST, 1) < 0) die("keep the tap");
    if (!by_name) return device;
    /* A tap has one reader. */
    if (ioctl(device, TUNSETOWNER, owner) < 0) die("hand over the tap");
    close(device);
    return -1;
}

bool namespace_needed(const struct plan *plan) { return plan->tap_count || (plan->jailed && !plan->user); }

void namespace_create(void) {
    pid_t keeper = getpid();
    founder = spawn(CLONE_NEWUSER | CLONE_NEWNET, -1);
    if (founder == 0) {
        for (int descriptor = 0; descriptor < ABOVE_FIXED_DESCRIPTORS; descriptor++) close(descriptor);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (getppid() == keeper) pause();
        _exit(0);
    }
    write_file(file_of(founder, "setgroups"), "deny");
    map_to_root(file_of(founder, "uid_map"), geteuid());
    map_to_root(file_of(founder, "gid_map"), getegid());
    user_namespace = hold(file_of(founder, "ns/user"), "userns");
    network_namespace = hold(file_of(founder, "ns/net"), "netns");
}

void namespace_unpublish(void) {
    if (founder > 0 && kill(founder, SIGKILL) == 0) waitpid(founder, NULL, 0);
    founder = 0;
}

void namespace_join(bool user, bool network) {
    if ((user && setns(user_namespace, CLONE_NEWUSER) < 0) || (network && setns(network_namespace, CLONE_NEWNET) < 0))
        die("join the VM's namespaces");
}

void namespace_set_up(const struct plan *plan) {
    for (int i = 0, count = sysctls_are_read_only() ? 0 : plan->sysctl_count; i < count; i++) {
        if (access(plan->sysctls[i][0], F_OK) == 0) write_file(plan->sysctls[i][0], plan->sysctls[i][1]);
    }
    for (int i = 0; i < plan->tap_count; i++) {
        int tap = create_tap(&plan->taps[i], plan->taps_by_name, plan->user);
        if (tap >= 0) dup2(out_of_the_way(tap), FIRST_TAP_DESCRIPTOR + i);
    }
}

void namespace_cut(const struct plan *plan) {
    if (spawn(0, -1) != 0) return;
    namespace_join(true, true);
    int control = socket(AF_INET, SOCK_DGRAM, 0);
    for (int i = 0; i < plan->tap_count; i++) configure(control, SIOCSIFFLAGS, plan->taps[i].name, (struct ifreq){0});
    _exit(0);
}
