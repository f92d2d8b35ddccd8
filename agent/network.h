#pragma once

#include <netinet/in.h>

#include "wire.h"

enum { MAX_INTERFACES = 8 };

/* As a plan holds it, after the number of interfaces in one byte. An IPv6 address of zeros is none. */
struct nic {
    uint8_t mac[6], prefix, leads_out;
    struct in_addr address, gateway;
    uint32_t mtu;
    struct in6_addr ipv6;
};

/* Once, at boot. */
bool network_init(void);

/* Linux takes up to a second after boot to mark an interface as running. A snapshot from before would leave that to
 * each clone. */
void network_settle(void);

/* Changes only what differs from the last plan, which for most clones is nothing. */
bool network_apply(struct reader *payload);

/* The first part of that, which leaves ports out. */
bool network_set_interfaces(struct reader *plan);
bool network_read_interface(struct reader *plan, struct nic *nic);

/* All zeros if the guest has no such interface. */
const struct nic *network_interface(unsigned index);

/* Whether an interface has it now. An IPv4 address is given in its mapped form. */
bool network_has_address(const struct in6_addr *address);
