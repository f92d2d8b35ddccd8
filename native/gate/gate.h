/*
 * The gate carries what crosses between the host and a VM's router other than by its uplink. The keeper starts it in
 * the VM's folder, once for each role, and it outlives the daemon:
 *
 *   ports GUEST (tcp|udp ADDRESS PORT GUEST_PORT DETOUR)...   published ports; DETOUR is 0, or a second port to try
 *   switch TAP MEMBERS ADDRESS SOCKET                         one interface's frames to and from a named network
 *   late-switch TAP MEMBERS ADDRESS SOCKET CARRIER            the same, started in the router later on
 *   services open|sealed|members WORD...                      DNS, and what the words below ask for
 *   uplink TAP MTU ADDRESS GATEWAY IPV6_ADDRESS IPV6_GATEWAY PROGRAM...      the uplink; the IPv6 words may be empty
 *   trial-host KEEPER... | trial-vmm | trial-guest TAP ADDRESS GATEWAY SECONDS       the trial of a network mode
 *
 * If the guest's interface is another network's, CARRIER is its address there; else it is ADDRESS. The words:
 *
 *   members FOLDER | name HOST ADDRESS | forward PORT | relay PORT HOST_PORT | ipv6 TAP GUEST ROUTER |
 *   outgoing ADDRESS PORT | logins FILE | link ALIAS MEMBER | host PORT | warden SOCKET | guard names
 *
 * A network's folder MEMBERS has a link to each member's folder, named by the member's address.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "../shared/loop.h"
#include "../shared/relay.h"

enum { DNS_PORT = 53, MAX_DNS_BYTES = 4096, DNS_HEADER_BYTES = 12, SERVER_FAILURE = 2, NO_SUCH_NAME = 3, REFUSED = 5 };

/* The socket option for where a client had wanted to connect, before the rules led it here. */
enum { ORIGINAL_DESTINATION = 80 };

_Noreturn void die(const char *step);
char *next_word(void);
bool has_word(void);
char **other_words(void);
/* Of family AF_UNSPEC if the text is no address. */
union address address_of(const char *text, int port);
bool same_address(const union address *one, const union address *other);
/* Binds the socket, and has it listen if it is a stream. */
int bound(int socket, union address address);
int bound_in_folder(int type, const char *name);
int open_tap(const char *name);

void set_mtu(const char *device, int mtu);
/* With no mask, the address's class decides. */
void bring_up(const char *device, const char *address, const char *mask);
void add_default_route(const char *gateway);
void add_ipv6_address(const char *device, const char *address, uint32_t prefix);
/* The gateway may be NULL. */
void add_ipv6_route(const char *device, const char *destination, int prefix, const char *gateway);
void set_sysctl(const char *group, const char *device, const char *name, int value);

void join_users(void);
void join_router(void);
/* Has a child do it there, with this process's descriptors, and returns its result: from 0 to 254. */
int in_router(int (*work)(const void *), const void *argument);
int router_socket(int family, int type, int protocol);
/* Takes from the calling thread its capabilities, and every system call that relaying does not need. */
void confine(void);
void announce_ready(void);

_Noreturn void serve_ports(void);
_Noreturn void serve_switch(bool late);
_Noreturn void serve_services(void);
_Noreturn void start_uplink(void);
_Noreturn void play_host(void);
_Noreturn void play_guest(void);

/* The rules lead the guest's outgoing connections to this address of the router. */
void outgoing_init(union address entrance);
void outgoing_end_all(void);
/* Takes over two connected sockets. The mark is the rules', and tells the daemon why the connection is screened. */
void screen_begin(int client, int server, const union address *target, uint8_t mark);
void screen_obey(uint32_t id, char verdict, size_t count);
/* The daemon has gone, so no guest can send any more on them. */
void screen_orphan_all(void);
void screen_end_all(void);
/* Reads lines of ADDRESS PORT TOKEN, and deletes the file. */
void proxy_logins_init(const char *path);

void relay_udp(int listener, union address target);

struct query {
    struct sockaddr_in client;
    size_t length;
    unsigned char bytes[MAX_DNS_BYTES];
};

/*
 * Answers for the members of the folders, and passes every other query on. Once the VM has joined or left a network,
 * the file "lookups" takes the place of the folders and links that were added: lines of "members FOLDER" and "link
 * ALIAS MEMBER".
 */
void dns_serve(void (*pass_on)(const struct query *));
void dns_add_members(const char *folder);
void dns_add_name(const char *host, const char *address);
void dns_add_link(const char *alias, const char *member);
void dns_send(const struct sockaddr_in *client, const void *reply, size_t length);
void dns_fail(const struct query *query, int code);

/* The host's name servers, as they are just now. */
void upstream_find(struct targets *servers);
void upstream_init(void);
void upstream_ask(const struct query *query);

/* The daemon, which decides on names under an egress policy. */
void warden_init(const char *socket_name);
void warden_ask(const struct query *query);
/* Sends one frame. Returns false if the daemon is away. */
bool warden_tell(char kind, const void *first, size_t first_length, const void *second, size_t second_length);
/* Whether the guest's queries go to the daemon. */
extern bool guards_names;
