/* Runs in a guest that is about to be exported, while its workload and disks are frozen. It has the kernel let go of
 * what it keeps of deleted files and past packets, and prints what the host needs to find the free memory.
 * Usage: guest-scrub DROP_CACHES SYMBOL... */
#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/if_ether.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

enum { PROBES = 512, PROBE_TIMEOUT_MS = 5000, DROP_ROUNDS = 3, GRACE_MICROS = 100 * 1000 };

/* Whatever the guest's networks were, this address answers on each interface of a sealed clone. */
static const char GATEWAY[] = "10.0.2.2";

static _Noreturn void die(const char *step) {
    perror(step);
    exit(1);
}

/* Received packets stay in the driver's pages until others take their place. An ARP probe needs no address. */
static void displace_packets(const char *interface) {
    struct ifreq nic = {0};
    strncpy(nic.ifr_name, interface, IFNAMSIZ - 1);
    int link = socket(AF_PACKET, SOCK_DGRAM, htons(ETH_P_ARP));
    struct sockaddr_ll everyone = {.sll_family = AF_PACKET,
                                   .sll_protocol = htons(ETH_P_ARP),
                                   .sll_ifindex = if_nametoindex(interface),
                                   .sll_halen = ETH_ALEN};
    memset(everyone.sll_addr, 0xFF, ETH_ALEN);
    if (link < 0 || ioctl(link, SIOCGIFHWADDR, &nic) < 0) die(interface);
    struct ether_arp probe = {.ea_hdr = {htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, 4, htons(ARPOP_REQUEST)}};
    memcpy(probe.arp_sha, nic.ifr_hwaddr.sa_data, ETH_ALEN);
    inet_pton(AF_INET, GATEWAY, probe.arp_tpa);
    /* A privileged workload may have taken the interface down, or put it into a bridge. */
    for (int left = PROBES; left > 0; left--) {
        if (sendto(link, &probe, sizeof probe, 0, (struct sockaddr *)&everyone, sizeof everyone) < 0 ||
            poll(&(struct pollfd){link, POLLIN, 0}, 1, PROBE_TIMEOUT_MS) <= 0 || recv(link, &(char){0}, 1, 0) < 0)
            break;
    }
    close(link);
}

/* A packet that one processor has finished with waits to be freed until the one that made it next receives. */
static void free_deferred_packets(void) {
    struct sockaddr_in self = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int loop = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(loop, (struct sockaddr *)&self, sizeof self) < 0 ||
        getsockname(loop, (struct sockaddr *)&self, &(socklen_t){sizeof self}) < 0)
        return;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (sched_setaffinity(0, sizeof one, &one) == 0) sendto(loop, "", 1, 0, (struct sockaddr *)&self, sizeof self);
    }
    close(loop);
}

/* A block device's own cache has the journal, and blocks of directories and inodes. */
static void drop_block_cache(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/dev/%s", name);
    int device = open(path, O_RDONLY);
    if (device < 0 || ioctl(device, BLKFLSBUF, 0) < 0) die(path);
    close(device);
}

static void for_each_device(const char *pattern, void (*use)(const char *name)) {
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) use(strrchr(found.gl_pathv[i], '/') + 1);
    globfree(&found);
}

/* The directory cache has the names of deleted files. What is dropped is freed only after an RCU grace period. */
static void drop_caches(const char *which) {
    for (int round = 0; round < DROP_ROUNDS; round++) {
        int control = open("/proc/sys/vm/drop_caches", O_WRONLY);
        if (control < 0 || write(control, which, strlen(which)) < 0) die("drop the caches");
        close(control);
        for_each_device("/sys/block/vd*", drop_block_cache);
        usleep(GRACE_MICROS);
    }
}

/* With no symbols it prints every line. The host says what it lacks. */
static void print_lines(const char *label, const char *path, char **symbols) {
    static char buffer[64 * 1024], line[4096];
    FILE *file = fopen(path, "r");
    if (!file) return;
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        const char *name = strrchr(line, ' ');
        int wanted = !symbols;
        for (char **symbol = symbols; symbol && *symbol && name; symbol++) wanted |= strcmp(name + 1, *symbol) == 0;
        if (wanted) printf("%s%s\n", label, line);
    }
    fclose(file);
}

/* An agent that cannot wipe its buffer for the link has it overwritten. This byte is escaped, and so fills two. */
static void displace_output(void) {
    static char filler[128 * 1024];
    memset(filler, 0xC0, sizeof filler);
    fwrite(filler, sizeof filler, 1, stdout);
}

int main(int count, char **arguments) {
    if (count < 2 || unlink(arguments[0]) < 0) die("remove the scrubber");
    for_each_device("/sys/bus/virtio/devices/*/net/*", displace_packets);
    free_deferred_packets();
    drop_caches(arguments[1]);
    print_lines("cmdline: ", "/proc/cmdline", NULL);
    print_lines("vmcoreinfo:", "/sys/kernel/vmcoreinfo", NULL);
    if (access("/sys/kernel/btf/vmlinux", F_OK) == 0) puts("has BTF");
    print_lines("", "/proc/iomem", NULL);
    print_lines("", "/proc/kallsyms", arguments + 2);
    displace_output();
    return 0;
}
