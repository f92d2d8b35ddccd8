#include "worker.h"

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

bool worker_start(struct worker *worker, worker_task *work, int device, const char *mount) {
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
    watch(&worker->socket, ends[0]);
    return true;
}

void worker_send(struct worker *worker, const struct reader *message) {
    struct queued *queued = malloc(sizeof *queued + message->left);
    if (!queued) die("allocate");
    *queued = (struct queued){.length = message->left};
    memcpy(queued->bytes, message->at, message->left);
    *(worker->first ? &worker->last->next : &worker->first) = queued;
    worker->last = queued;
    worker->waiting++;
}

bool worker_pump(struct worker *worker) {
    struct queued *queued = worker->first;
    if (!queued || !worker->socket.writable) return false;
    if (write(worker->socket.descriptor, queued->bytes, queued->length) < 0 && errno == EAGAIN)
        return worker->socket.writable = false;
    worker->first = queued->next;
    worker->waiting--;
    explicit_bzero(queued->bytes, queued->length);
    free(queued);
    return true;
}
