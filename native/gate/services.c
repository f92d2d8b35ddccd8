/* What the router offers its guest: the listeners are the router's, and the process is on the host. */
#include <stdlib.h>
#include <string.h>

#include "gate.h"

static int tcp_listener(int port) { return bound(router_socket(AF_INET, SOCK_STREAM, 0), address_of("0.0.0.0", port)); }

/* Only now that the rules drop the kernel's multicast reports, which would wake the guest. */
static int route_ipv6(const void *argument) {
    const char *const *words = argument;
    add_ipv6_address(words[0], "fe80::1", 64);
    add_ipv6_address(words[0], words[2], 128);
    add_ipv6_route(words[0], words[1], 128, NULL);
    /* The uplink, which is made later, gets a link-local address as usual. */
    set_sysctl("ipv6/conf", "default", "addr_gen_mode", 0);
    return 0;
}

static void know_no_more(const struct query *query) { dns_fail(query, NO_SUCH_NAME); }

/* A resolver that is refused asks its next server, which is the user's. */
static void refer_onwards(const struct query *query) { dns_fail(query, REFUSED); }

static void find_name_servers(int client, struct targets *servers) {
    (void)client;
    if (!guards_names) upstream_find(servers);
}

static void (*resolve_unguarded)(const struct query *);

static void resolve(const struct query *query) { (guards_names ? warden_ask : resolve_unguarded)(query); }

static struct targets host_loopback(int port) {
    return (struct targets){{address_of("127.0.0.1", port), address_of("::1", port)}, 2};
}

static void find_host_port(int client, struct targets *targets) {
    union address wanted = {0};
    if (getsockopt(client, IPPROTO_IP, ORIGINAL_DESTINATION, &wanted, &(socklen_t){sizeof wanted}) == 0)
        *targets = host_loopback(ntohs(wanted.v4.sin_port));
}

void serve_services(void) {
    const char *reach = next_word();
    if (strcmp(reach, "open") == 0) {
        upstream_init();
        resolve_unguarded = upstream_ask;
        relay_tcp(tcp_listener(DNS_PORT), (struct targets){0}, find_name_servers);
    } else {
        resolve_unguarded = strcmp(reach, "members") == 0 ? refer_onwards : know_no_more;
    }
    dns_serve(resolve);
    while (has_word()) {
        const char *word = next_word(), *value = next_word();
        if (strcmp(word, "members") == 0) {
            dns_add_members(value);
        } else if (strcmp(word, "forward") == 0) {
            relay_tcp(tcp_listener(atoi(value)), host_loopback(atoi(value)), NULL);
        } else if (strcmp(word, "host") == 0) {
            relay_tcp(tcp_listener(atoi(value)), (struct targets){0}, find_host_port);
        } else if (strcmp(word, "link") == 0) {
            dns_add_link(value, next_word());
        } else if (strcmp(word, "relay") == 0) {
            relay_tcp(tcp_listener(atoi(value)), (struct targets){{address_of("127.0.0.1", atoi(next_word()))}, 1},
                      NULL);
        } else if (strcmp(word, "name") == 0) {
            dns_add_name(value, next_word());
        } else if (strcmp(word, "ipv6") == 0) {
            const char *guest = next_word();
            in_router(route_ipv6, (const char *[]){value, guest, next_word()});
        } else if (strcmp(word, "warden") == 0) {
            warden_init(value);
        } else if (strcmp(word, "guard") == 0) {
            guards_names = true;
        } else if (strcmp(word, "logins") == 0) {
            proxy_logins_init(value);
        } else if (strcmp(word, "outgoing") == 0) {
            outgoing_init(address_of(value, atoi(next_word())));
        } else {
            die(word);
        }
    }
    confine();
    announce_ready();
    loop_run();
}
