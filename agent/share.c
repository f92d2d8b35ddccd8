#include "share.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/uio.h>
#include <unistd.h>

#include "errand.h"
#include "events.h"
#include "link.h"
#include "replay.h"
#include "util.h"

enum { REQUEST_BYTES = 132 * 1024, MAX_IN_FLIGHT = 16, HINTS = 512, LOCK_BITS = 4096, MAX_WAITING_REPLAYS = 16384 };

struct request {
    struct request *next;
    size_t length;
    _Alignas(8) uint8_t bytes[];
};

struct share {
    struct share *next;
    uint64_t id;
    unsigned flags;
    struct watched device;
    struct errand notices, replays;
    bool attached;
    struct request *held;
    unsigned in_flight;
    /* Nodes, by hash, that have ever been locked. Closing any other is nothing to the host. */
    uint8_t locked[LOCK_BITS / 8];
    /* Attributes that the kernel is about to ask for. Each serves once. */
    struct hint {
        uint64_t node;
        struct fuse_attr_out attributes;
    } hints[HINTS];
};

static struct share *shares;

/* An invalidation waits for locks that a process may hold while it waits for an answer, so the agent cannot send it. */
static void notify_kernel(int device, const char *mount UNUSED, struct reader *message) {
    if (write(device, message->at, message->left) < 0) return; /* the kernel has forgotten the node */
}

bool share_mount(uint64_t id, const char *path, unsigned flags) {
    char options[160];
    struct share *share = calloc(1, sizeof *share);
    int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
    if (!share || device < 0) return fail("open /dev/fuse, for which the kernel needs CONFIG_FUSE_FS");
    snprintf(options, sizeof options,
             "fd=%d,rootmode=%s,user_id=0,group_id=0,allow_other,default_permissions,max_read=131072", device,
             flags & MOUNT_FILE ? "100000" : "40000");
    /* Writable even if the container's view is not, since changes are replayed through it. */
    if (mount("host", path, "fuse.ramet", 0, options) < 0) return fail("mount a shared folder");
    if (!errand_start(&share->notices, notify_kernel, device, path) ||
        !errand_start(&share->replays, replay, device, path))
        return false;
    share->id = id;
    share->flags = flags;
    share->attached = true; /* the host listens before it asks for the mount */
    watch(&share->device, device);
    share->next = shares;
    shares = share;
    return true;
}

static const struct fuse_in_header *header_of(const struct request *request) { return (const void *)request->bytes; }

/* A wait for a lock may last for ever, and must not keep its holder from unlocking. */
static bool counts(const struct request *request) { return header_of(request)->opcode != FUSE_SETLKW; }

static void forward(const struct share *share, const void *bytes, size_t length) {
    frame_begin(SHARE_REQUEST, share->id, length);
    put_bytes(bytes, length);
    frame_end();
}

static void answer_here(const struct share *share, uint64_t unique, int error, void *body, size_t length) {
    struct fuse_out_header header = {sizeof header + length, -error, unique};
    if (writev(share->device.descriptor, (struct iovec[]){{&header, sizeof header}, {body, length}}, 2) < 0) return;
}

/* Returns whether the host need not hear of it. */
static bool settle_here(struct share *share, const struct fuse_in_header *request) {
    struct hint *hint = &share->hints[request->nodeid % HINTS];
    uint8_t *locked = &share->locked[request->nodeid % LOCK_BITS / 8], bit = 1 << request->nodeid % 8;
    switch (request->opcode) {
    case FUSE_GETATTR:
        if (hint->node != request->nodeid) return false;
        answer_here(share, request->unique, 0, &hint->attributes, sizeof hint->attributes);
        hint->node = 0;
        return true;
    case FUSE_FLUSH:
        if (*locked & bit) return false;
        answer_here(share, request->unique, 0, NULL, 0);
        return true;
    case FUSE_GETXATTR:
        /* The kernel asks before every change, and the host hides these unless it allows setuid files. */
        if (share->flags & MOUNT_SETUID ||
            strcmp((const char *)(request + 1) + sizeof(struct fuse_getxattr_in), "security.capability") != 0)
            return false;
        answer_here(share, request->unique, ENODATA, NULL, 0);
        return true;
    case FUSE_SETLK:
    case FUSE_SETLKW:
        *locked |= bit;
        return false;
    case FUSE_LOOKUP:
    case FUSE_RELEASE:
        return false;
    default:
        hint->node = 0;
        return false;
    }
}

static bool take_request(struct share *share) {
    static _Alignas(8) uint8_t bytes[REQUEST_BYTES];
    if (!share->device.readable || !share->attached || share->in_flight >= MAX_IN_FLIGHT) return false;
    ssize_t length = read(share->device.descriptor, bytes, sizeof bytes);
    if (length < (ssize_t)sizeof(struct fuse_in_header)) return share->device.readable = false;
    const struct fuse_in_header *header = (const void *)bytes;
    if (settle_here(share, header)) return true;
    forward(share, bytes, length);
    if (header->opcode == FUSE_FORGET || header->opcode == FUSE_BATCH_FORGET) return true;

    struct request *request = malloc(sizeof *request + length), **last = &share->held;
    if (!request) die("allocate");
    *request = (struct request){.length = length};
    memcpy(request->bytes, bytes, length);
    while (*last) last = &(*last)->next;
    *last = request;
    share->in_flight += counts(request);
    return true;
}

/* An interrupt has its request's number plus one, and ends with it. */
static void release(struct share *share, uint64_t unique) {
    for (struct request **link = &share->held, *request; (request = *link);) {
        if ((header_of(request)->unique | 1) != (unique | 1)) {
            link = &request->next;
            continue;
        }
        share->in_flight -= counts(request);
        *link = request->next;
        free(request);
    }
}

static void take_message(struct share *share, bool in_order, struct reader *message) {
    struct reader fields = *message;
    read_u32(&fields);
    uint32_t notice = read_u32(&fields);
    uint64_t unique = read_u64(&fields);
    if (unique) release(share, unique);
    if (!unique && notice == FUSE_NOTIFY_INVAL_INODE) share->hints[read_u64(&fields) % HINTS].node = 0;
    if (in_order) {
        errand_send(&share->notices, message);
    } else {
        notify_kernel(share->device.descriptor, NULL, message);
    }
}

void share_handle(enum frame_type type, uint64_t id, struct reader *payload) {
    struct share *share = shares;
    while (share && share->id != id) share = share->next;
    if (!share) return;
    if (type == SHARE_ATTACH) {
        share->attached = true;
        memset(share->hints, 0, sizeof share->hints);
        for (struct request *request = share->held; request; request = request->next)
            forward(share, request->bytes, request->length);
    } else if (type == SHARE_HINT) {
        struct hint hint = {0};
        memcpy(&hint, payload->at, payload->left < sizeof hint ? payload->left : sizeof hint);
        share->hints[hint.node % HINTS] = hint;
    } else if (type == SHARE_REPLAY) {
        if (share->replays.waiting < MAX_WAITING_REPLAYS) errand_send(&share->replays, payload);
    } else {
        take_message(share, type == SHARE_IN_ORDER, payload);
    }
}

bool shares_pump(void) {
    bool moved = false;
    for (struct share *share = shares; share; share = share->next) {
        moved |= take_request(share);
        moved |= errand_pump(&share->notices);
        moved |= errand_pump(&share->replays);
    }
    return moved;
}

void shares_detach(void) {
    for (struct share *share = shares; share; share = share->next) share->attached = false;
}
