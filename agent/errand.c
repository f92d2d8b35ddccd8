#include "errand.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util.h"

enum { MESSAGE_BYTES = 8192 };

struct queued {
    struct queued *next;
    size_t length;
    uint8_t bytes[];
};

bool errand_start(struct errand *errand, errand_work *work, int device, const char *mount) {
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (pid < 0) {
        fail("start a shared folder's helper");
        close_descriptor(&ends[0]);
        close_descriptor(&ends[1]);
        return false;
    }
    if (pid == 0) {
        uint8_t bytes[MESSAGE_BYTES];
        keep_descriptors(ends[1], device);
        write_file("/proc/self/oom_score_adj", "-1000");
        for (ssize_t length; (length = read(ends[1], bytes, sizeof bytes)) > 0;) {
            work(device, mount, &(struct reader){.at = bytes, .left = length});
            explicit_bzero(bytes, length);
        }
        _exit(0);
    }
    close(ends[1]);
    watch(&errand->socket, ends[0]);
    return true;
}

void errand_send(struct errand *errand, const struct reader *message) {
    struct queued *queued = malloc(sizeof *queued + message->left);
    if (!queued) die("allocate");
    *queued = (struct queued){.length = message->left};
    memcpy(queued->bytes, message->at, message->left);
    *(errand->first ? &errand->last->next : &errand->first) = queued;
    errand->last = queued;
    errand->waiting++;
}

bool errand_pump(struct errand *errand) {
    struct queued *queued = errand->first;
    if (!queued || !errand->socket.writable) return false;
    if (write(errand->socket.descriptor, queued->bytes, queued->length) < 0 && errno == EAGAIN)
        return errand->socket.writable = false;
    errand->first = queued->next;
    errand->waiting--;
    explicit_bzero(queued->bytes, queued->length);
    free(queued);
    return true;
}
