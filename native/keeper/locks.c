/*
 * Holds a second descriptor of each file that the guest has locked in a shared folder, so that the lock lasts while no
 * daemon runs. The daemon sends datagrams to locks.sock, each with a share and a lock's number:
 *
 *   KEEP   with the descriptor
 *   DROP
 *   FETCH  with a socket, on which it gets each of that share's descriptors with its number, and then end of file
 */

#include "locks.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "../shared/faults.h"

enum { KEEP = 1, DROP, FETCH };
/* For the keeper's own work. */
enum { SPARE_DESCRIPTORS = 128 };

struct order {
    uint32_t what, share;
    uint64_t number;
};

static struct kept {
    struct kept *next;
    struct order order;
    int descriptor;
} *all;

int locks_listen(void) {
    struct sockaddr_un address = socket_named("locks.sock");
    unlink(address.sun_path);
    int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0) return listener;
    close(listener);
    return -1;
}

static bool has_room_for(int descriptor) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0) return false;
    rlim_t needed = descriptor + SPARE_DESCRIPTORS;
    return needed < limit.rlim_cur ||
           (needed < limit.rlim_max && setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0);
}

static void drop(const struct order *order) {
    for (struct kept **link = &all, *kept; (kept = *link); link = &kept->next) {
        if (kept->order.share != order->share || kept->order.number != order->number) continue;
        *link = kept->next;
        close(kept->descriptor);
        free(kept);
        return;
    }
}

static bool keep(const struct order *order, int descriptor) {
    struct kept *kept = has_room_for(descriptor) ? malloc(sizeof *kept) : NULL;
    if (!kept) return false;
    *kept = (struct kept){all, *order, descriptor};
    all = kept;
    return true;
}

void locks_attend(int socket) {
    struct order order;
    union one_descriptor control = {0};
    struct iovec data = {&order, sizeof order};
    int descriptor = -1;
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = CMSG_LEN(sizeof descriptor)};
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != sizeof order) order.what = 0;
    if (control.header.cmsg_type == SCM_RIGHTS) memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    if (order.what == KEEP || order.what == DROP) drop(&order);
    if (descriptor < 0 || (order.what == KEEP && keep(&order, descriptor))) return;
    for (struct kept *kept = all; kept && order.what == FETCH; kept = kept->next) {
        if (kept->order.share == order.share)
            send_descriptor(descriptor, (const char *)&kept->order, sizeof kept->order, kept->descriptor);
    }
    close(descriptor);
}
