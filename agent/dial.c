#include "dial.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../native/shared/relay.h"
#include "network.h"

/* Its family is AF_UNSPEC if the guest has no such address. */
static union address candidate(unsigned index, uint16_t port) {
    struct nic loopback = {.address.s_addr = htonl(INADDR_LOOPBACK), .ipv6 = IN6ADDR_LOOPBACK_INIT};
    const struct nic *nic = index < 2 ? &loopback : network_interface(index / 2 - 1);
    if (index % 2 == 0 && nic->address.s_addr != INADDR_ANY)
        return (union address){.v4 = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = nic->address}};
    if (index % 2 == 1 && !IN6_IS_ADDR_UNSPECIFIED(&nic->ipv6))
        return (union address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = nic->ipv6}};
    return (union address){.any.sa_family = AF_UNSPEC};
}

int dial_next(struct dialling *dialling) {
    while (dialling->tried < 2 * (1 + MAX_INTERFACES)) {
        union address address = candidate(dialling->tried++, dialling->port);
        if (address.any.sa_family == AF_UNSPEC) continue;
        int peer = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        if (peer < 0 && errno == EAFNOSUPPORT) continue;
        if (peer < 0 || connect(peer, &address.any, sizeof address) == 0 || errno == EINPROGRESS) return peer;
        close(peer);
    }
    errno = ECONNREFUSED;
    return -1;
}
