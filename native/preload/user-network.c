/*
 * Preloaded into a QEMU that is its own network, and so has the host's. It refuses the loopback and link-local
 * addresses that libslirp would connect the guest to, but for the host's name servers and RAMET_FORWARDS, a list such
 * as ",80,443,". It also lengthens the queue of published ports, which libslirp leaves at one.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BACKLOG = 4096 };

static bool is_name_server(struct in_addr address) {
    FILE *file = fopen("/etc/resolv.conf", "re");
    bool found = false;
    for (char line[512], text[64]; file && !found && fgets(line, sizeof line, file);) {
        found = sscanf(line, "nameserver %63s", text) == 1 && inet_addr(text) == address.s_addr;
    }
    if (file) fclose(file);
    return found;
}

static bool is_listed(const char *variable, unsigned short port) {
    char entry[8];
    snprintf(entry, sizeof entry, ",%hu,", port);
    return strstr(getenv(variable) ?: "", entry);
}

static bool is_refused(const struct sockaddr *address) {
    if (!address || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) return false;
    errno = ECONNREFUSED;
    if (address->sa_family == AF_INET6) return true;
    const struct sockaddr_in *target = (const struct sockaddr_in *)address;
    uint32_t host = ntohl(target->sin_addr.s_addr);
    int port = ntohs(target->sin_port);
    if (host >> 24 != 0 && host >> 24 != 127 && host >> 16 != 0xa9fe) return false;
    bool allowed =
        port == 53 ? is_name_server(target->sin_addr) : host == INADDR_LOOPBACK && is_listed("RAMET_FORWARDS", port);
    errno = ECONNREFUSED;
    return !allowed;
}

/* A published port, one of RAMET_UDP_PORTS, answers its clients wherever they are. */
static bool is_published(int socket) {
    struct sockaddr_in own = {0};
    getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    return is_listed("RAMET_UDP_PORTS", ntohs(own.sin_port));
}

int connect(int socket, const struct sockaddr *address, socklen_t length) {
    return is_refused(address) ? -1 : syscall(SYS_connect, socket, address, length);
}

ssize_t sendto(int socket, const void *bytes, size_t count, int flags, const struct sockaddr *address,
               socklen_t length) {
    if (is_refused(address) && !is_published(socket)) return -1;
    return syscall(SYS_sendto, socket, bytes, count, flags, address, length);
}

int listen(int socket, int backlog) { return syscall(SYS_listen, socket, backlog < BACKLOG ? BACKLOG : backlog); }
