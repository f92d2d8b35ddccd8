/*
 * Holds a clone's userfaultfd, so that a page server can come and go. The VMM sends it once, with its handshake, to
 * vmm/pages.sock. Each server that connects to pages.sock gets both, and may answer with why it ends the VM.
 */

#include <sys/stat.h>

#include "../shared/faults.h"
#include "keeper.h"

static char handshake[HANDSHAKE_BYTES];
static ssize_t handshake_length;
static int faults = -1;
static bool wanted;

static void replace(struct pollfd *slot, int descriptor) {
    if (slot->fd >= 0) close(slot->fd);
    slot->fd = descriptor;
}

void pages_listen(struct pollfd watched[PAGE_SLOTS]) {
    watched[VMM_LISTENER].fd = listen_at("vmm/pages.sock");
    watched[SERVER_LISTENER].fd = listen_at("pages.sock");
    if (chmod("vmm/pages.sock", 0666) < 0) die("open the page socket to the VMM");
}

static void receive_handshake(int connection) {
    union one_descriptor control = {0};
    struct iovec data = {handshake, sizeof handshake};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = CMSG_LEN(sizeof faults)};
    handshake_length = recvmsg(connection, &message, MSG_CMSG_CLOEXEC);
    if (handshake_length > 0 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&faults, CMSG_DATA(&control.header), sizeof faults);
}

static void wake_all(void) {
    const unsigned long lowest = 1UL << 20, highest = (1UL << 47) - 4096;
    syscall(SYS_ioctl, faults, UFFDIO_WAKE, &(struct uffdio_range){lowest, highest - lowest});
}

enum pages_news pages_attend(struct pollfd watched[PAGE_SLOTS], int log) {
    enum pages_news news = PAGES_QUIET;
    bool offer = false;
    if (watched[FROM_VMM].revents) {
        receive_handshake(watched[FROM_VMM].fd);
        replace(&watched[FROM_VMM], -1);
        offer = true;
        if (faults < 0) news = PAGES_FAILED;
    }
    if (watched[VMM_LISTENER].revents) {
        replace(&watched[FROM_VMM], accept4(watched[VMM_LISTENER].fd, NULL, NULL, SOCK_CLOEXEC));
        replace(&watched[VMM_LISTENER], -1);
    }
    if (watched[SERVER].revents) {
        char reason[512];
        ssize_t count = read(watched[SERVER].fd, reason, sizeof reason);
        if (count > 0) dprintf(log, "%s%.*s\n", PAGE_SERVER_SAYS, (int)count, reason);
        if (count > 0) news = PAGES_FAILED;
        replace(&watched[SERVER], -1);
    }
    if (watched[SERVER_LISTENER].revents) {
        replace(&watched[SERVER], accept4(watched[SERVER_LISTENER].fd, NULL, NULL, SOCK_CLOEXEC));
        offer = true;
        if (news == PAGES_QUIET) news = PAGES_SERVED;
    }
    if (offer && faults >= 0 && watched[SERVER].fd >= 0)
        send_descriptor(watched[SERVER].fd, handshake, handshake_length, faults);

    /* A server that is gone may have read a fault and not served it, so every fault is raised again. */
    bool unserved = watched[SERVER].fd < 0 && faults >= 0;
    if (unserved && watched[SERVER].revents) wake_all();
    if (unserved && watched[FAULTS].revents && news == PAGES_QUIET) news = PAGES_WANTED;
    wanted = unserved && (wanted || news == PAGES_WANTED);
    watched[FAULTS].fd = unserved && !wanted ? faults : -1;
    return news;
}
