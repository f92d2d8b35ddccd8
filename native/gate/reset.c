/* Forges the two segments that end a TCP connection, from one that it has sent. */
#include <arpa/inet.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <string.h>

#include "checksum.h"
#include "switch.h"

struct segment {
    struct iphdr ip;
    struct tcphdr tcp;
};

static void forge(const unsigned char *frame, const struct segment *seen, bool back) {
    struct segment reset = {.ip = {.version = 4,
                                   .ihl = 5,
                                   .tot_len = htons(sizeof reset),
                                   .ttl = 64,
                                   .protocol = IPPROTO_TCP,
                                   .saddr = back ? seen->ip.daddr : seen->ip.saddr,
                                   .daddr = back ? seen->ip.saddr : seen->ip.daddr},
                            .tcp = {.source = back ? seen->tcp.dest : seen->tcp.source,
                                    .dest = back ? seen->tcp.source : seen->tcp.dest,
                                    .seq = back ? seen->tcp.ack_seq : seen->tcp.seq,
                                    .ack_seq = htonl(ntohl(seen->tcp.seq) + 1),
                                    .doff = 5,
                                    .rst = 1,
                                    .ack = back && seen->tcp.syn}};
    reset.ip.check = checksum(&reset.ip, sizeof reset.ip, 0);
    /* The two addresses lie just before the TCP header, and the rest of the pseudo-header is given as a sum. */
    reset.tcp.check = checksum((const char *)&reset + offsetof(struct iphdr, saddr), 8 + sizeof reset.tcp,
                               IPPROTO_TCP + sizeof reset.tcp);

    unsigned char forged[SHORTEST_FRAME + sizeof reset] = {0};
    memcpy(forged + OFFLOAD_BYTES, frame + OFFLOAD_BYTES, ETH_HLEN);
    memcpy(forged + SHORTEST_FRAME, &reset, sizeof reset);
    if (back) {
        memcpy(forged + OFFLOAD_BYTES, frame + OFFLOAD_BYTES + ETH_ALEN, ETH_ALEN);
        memcpy(forged + OFFLOAD_BYTES + ETH_ALEN, frame + OFFLOAD_BYTES, ETH_ALEN);
        to_member(forged, sizeof forged);
    } else {
        to_guest(forged, sizeof forged);
    }
}

bool reset_connection(const unsigned char *frame, size_t length) {
    struct segment seen;
    if (length < SHORTEST_FRAME + sizeof seen ||
        (frame[SHORTEST_FRAME - 2] << 8 | frame[SHORTEST_FRAME - 1]) != ETH_P_IP)
        return false;
    memcpy(&seen, frame + SHORTEST_FRAME, sizeof seen);
    if (seen.ip.protocol != IPPROTO_TCP || seen.ip.ihl != 5 || ntohs(seen.ip.frag_off) & IP_OFFMASK || seen.tcp.rst)
        return false;
    forge(frame, &seen, true);
    if (!seen.tcp.syn) forge(frame, &seen, false);
    return true;
}
