#include "share.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "events.h"
#include "link.h"
#include "replay.h"
#include "util.h"
#include "worker.h"

enum { DATA_KIB = 512, REQUEST_BYTES = (DATA_KIB + 4) * 1024, LARGE_BYTES = 64 * 1024, MAX_BYTES_IN_FLIGHT = 8 << 20 };
enum { FRESH_NANOS = 10 * 1000 * 1000, SPIN_NANOS = 1500 * 1000, SPINS_TO_SKIP = 16 };
enum { MAX_IN_FLIGHT = 16, HINTS = 512, LOCK_BITS = 4096, MAX_WAITING_REPLAYS = 16384 };

struct request {
    struct request *next;
    size_t length;
    _Alignas(8) uint8_t bytes[];
};

enum { BUFFER_BYTES = sizeof(struct request) + REQUEST_BYTES };

struct share {
    struct share *next;
    uint64_t id;
    unsigned flags;
    struct watched device;
    struct worker notices, replays;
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
    /* The lookup that the host's last message failed. Creating a file asks again. */
    struct request *absent;
    int64_t absent_since;
    /* The node that the host has changed last, and when the hint came. */
    uint64_t changed;
    int64_t changed_since;
};

static struct share *shares;
static size_t bytes_in_flight;
static const struct request *awaited;

/* A large request keeps the buffer that it was read into. One more is kept, since fresh pages are slow. */
static struct request *buffer, *spare_buffer;

/* No child inherits it, since that would keep a copy of what was last written to a file. */
static struct request *new_buffer(void) {
    struct request *made = mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (made == MAP_FAILED) die("allocate");
    madvise(made, BUFFER_BYTES, MADV_DONTFORK);
    return made;
}

static void free_buffer(struct request **large) {
    if (*large) munmap(*large, BUFFER_BYTES);
    *large = NULL;
}

static void free_request(struct request *request) {
    if (request->length >= LARGE_BYTES) {
        free_buffer(&request);
    } else {
        explicit_bzero(request->bytes, request->length);
        free(request);
    }
}

/* An invalidation waits for locks that a process may hold while it waits for an answer, so the agent cannot send it. */
static void notify_kernel(int device, const char *mount UNUSED, struct reader *message) {
    if (write(device, message->at, message->left) < 0) return; /* the kernel has forgotten the node */
}

/* The device is read from the mount table, since a stat would wait for this very process. */
static void widen_read_ahead(const char *mount) {
    char line[512], device[32] = "", point[64], path[96], size[16];
    FILE *table = fopen("/proc/self/mountinfo", "re");
    if (!table) return;
    while (fgets(line, sizeof line, table)) {
        if (sscanf(line, "%*d %*d %31s %*s %63s", device, point) == 2 && strcmp(point, mount) == 0) break;
    }
    fclose(table);
    snprintf(path, sizeof path, "/sys/class/bdi/%s/read_ahead_kb", device);
    snprintf(size, sizeof size, "%d", DATA_KIB);
    write_file(path, size);
}

bool share_mount(uint64_t id, const char *path, unsigned flags) {
    char options[160];
    int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
    if (device < 0) return fail("open /dev/fuse, for which the kernel needs CONFIG_FUSE_FS");
    snprintf(options, sizeof options,
             "fd=%d,rootmode=%s,user_id=0,group_id=0,allow_other,default_permissions,max_read=%d", device,
             flags & MOUNT_FILE ? "100000" : "40000", DATA_KIB * 1024);
    /* Writable even if the container's view is not, since changes are replayed through it. */
    if (mount("host", path, "fuse.ramet", 0, options) < 0) {
        fail("mount a shared folder");
        close(device);
        return false;
    }
    struct share *share = calloc(1, sizeof *share);
    if (!share) die("allocate");
    widen_read_ahead(path);
    if (!worker_start(&share->notices, notify_kernel, device, path) ||
        !worker_start(&share->replays, replay, device, path))
        return false;
    share->id = id;
    share->flags = flags;
    share->attached = true; /* the host listens before it asks for the mount */
    watch(&share->device, device);
    watch_output(&share->device, false);
    share->next = shares;
    shares = share;
    return true;
}

static const struct fuse_in_header *header_of(const struct request *request) { return (const void *)request->bytes; }

/* A wait for a lock may last for ever, and must not keep its holder from unlocking. */
static bool counts(const struct request *request) { return header_of(request)->opcode != FUSE_SETLKW; }

static size_t weight(const struct request *request) {
    const struct fuse_in_header *header = header_of(request);
    return request->length + (header->opcode == FUSE_READ ? ((const struct fuse_read_in *)(header + 1))->size : 0);
}

static void forget_absence(struct share *share) {
    if (share->absent) free_request(share->absent);
    share->absent = NULL;
}

static bool is_absent(const struct share *share, const struct fuse_in_header *lookup) {
    const struct fuse_in_header *last = share->absent ? header_of(share->absent) : NULL;
    return last && !share->held && last->nodeid == lookup->nodeid && last->gid == lookup->gid &&
           strcmp((const char *)(last + 1), (const char *)(lookup + 1)) == 0 &&
           monotonic_nanos() - share->absent_since < FRESH_NANOS;
}

static void forward(const struct share *share, const void *bytes, size_t length) {
    frame_begin(SHARE_REQUEST, share->id, length);
    put_bulk(bytes, length);
    frame_end();
}

static void answer_here(const struct share *share, uint64_t unique, int error, void *body, size_t length) {
    struct fuse_out_header header = {sizeof header + length, -error, unique};
    if (writev(share->device.descriptor, (struct iovec[]){{&header, sizeof header}, {body, length}}, 2) < 0) return;
}

/* Archivers give each new file the owner and mode that it has. Right after a change, that would not even move its
 * ctime. */
static bool changes_nothing(const struct share *share, const struct fuse_in_header *request,
                            const struct fuse_attr *now) {
    const struct fuse_setattr_in *wanted = (const void *)(request + 1);
    return share->changed == request->nodeid && !(share->flags & MOUNT_SETUID) && !(now->mode & (S_ISUID | S_ISGID)) &&
           request->gid < PRETEND_ABSENT &&
           !(wanted->valid & ~(FATTR_MODE | FATTR_UID | FATTR_GID | FATTR_KILL_SUIDGID)) &&
           (!(wanted->valid & FATTR_MODE) || wanted->mode == now->mode) &&
           (!(wanted->valid & FATTR_UID) || wanted->uid == now->uid) &&
           (!(wanted->valid & FATTR_GID) || wanted->gid == now->gid) &&
           monotonic_nanos() - share->changed_since < FRESH_NANOS;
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
    case FUSE_SETATTR:
        if (hint->node != request->nodeid || !changes_nothing(share, request, &hint->attributes.attr)) hint->node = 0;
        if (hint->node) answer_here(share, request->unique, 0, &hint->attributes, sizeof hint->attributes);
        return hint->node;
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
        if (!is_absent(share, request)) return false;
        answer_here(share, request->unique, ENOENT, NULL, 0);
        forget_absence(share);
        return true;
    case FUSE_RELEASE:
        return false;
    default:
        hint->node = 0;
        return false;
    }
}

static bool take_request(struct share *share) {
    if (!share->device.readable || !share->attached || share->in_flight >= MAX_IN_FLIGHT) return false;
    if (share->in_flight > 0 && bytes_in_flight > MAX_BYTES_IN_FLIGHT) return false;
    if (!buffer) buffer = new_buffer();
    ssize_t length = read(share->device.descriptor, buffer->bytes, REQUEST_BYTES);
    if (length < (ssize_t)sizeof(struct fuse_in_header)) return share->device.readable = false;
    const struct fuse_in_header *header = header_of(buffer);
    if (settle_here(share, header)) return true;
    forward(share, header, length);
    if (header->opcode == FUSE_RELEASE) link_postpone();
    if (header->opcode == FUSE_FORGET || header->opcode == FUSE_BATCH_FORGET) return true;

    struct request *request = buffer, **last = &share->held;
    *request = (struct request){.length = length};
    if (length >= LARGE_BYTES) {
        buffer = spare_buffer;
        spare_buffer = NULL;
    } else {
        if (!(request = malloc(sizeof *request + length))) die("allocate");
        memcpy(request, buffer, sizeof *request + length);
    }
    while (*last) last = &(*last)->next;
    *last = request;
    bytes_in_flight += weight(request);
    bool in_background =
        header->opcode == FUSE_RELEASE || header->opcode == FUSE_READ || header->opcode == FUSE_INTERRUPT;
    awaited = in_background || !counts(request) || length >= LARGE_BYTES ? NULL : request;
    share->in_flight += counts(request);
    return true;
}

/* Hints that came before this request's answer may describe what it has changed since. */
static void drop_outdated_hints(struct share *share, const struct fuse_in_header *request) {
    switch (request->opcode) {
    case FUSE_SETATTR:
    case FUSE_FALLOCATE:
    case FUSE_SETXATTR:
    case FUSE_REMOVEXATTR:
        share->hints[request->nodeid % HINTS].node = 0;
        break;
    case FUSE_LINK:
    case FUSE_UNLINK:
    case FUSE_RMDIR:
    case FUSE_RENAME:
    case FUSE_RENAME2:
        for (struct hint *hint = share->hints; hint < share->hints + HINTS; hint++) {
            if (hint->node != request->nodeid) hint->node = 0;
        }
        break;
    }
}

/* An interrupt has its request's number plus one, and ends with it. */
static void release(struct share *share, uint64_t unique, int32_t status) {
    for (struct request **link = &share->held, *request; (request = *link);) {
        if ((header_of(request)->unique | 1) != (unique | 1)) {
            link = &request->next;
            continue;
        }
        share->in_flight -= counts(request);
        bytes_in_flight -= weight(request);
        if (request == awaited) awaited = NULL;
        drop_outdated_hints(share, header_of(request));
        *link = request->next;
        if (header_of(request)->opcode == FUSE_LOOKUP && status == -ENOENT && !share->absent) {
            share->absent = request;
            share->absent_since = monotonic_nanos();
        } else if (request->length >= LARGE_BYTES && !spare_buffer) {
            spare_buffer = request;
        } else {
            free_request(request);
        }
    }
}

static void take_message(struct share *share, bool in_order, struct reader *message) {
    struct reader fields = *message;
    read_u32(&fields);
    uint32_t notice = read_u32(&fields);
    uint64_t unique = read_u64(&fields);
    if (unique) release(share, unique, notice);
    if (!unique && notice == FUSE_NOTIFY_INVAL_INODE) share->hints[read_u64(&fields) % HINTS].node = 0;
    if (in_order) {
        worker_send(&share->notices, message);
    } else {
        notify_kernel(share->device.descriptor, NULL, message);
    }
}

void share_handle(enum frame_type type, uint64_t id, struct reader *payload) {
    struct share *share = shares;
    while (share && share->id != id) share = share->next;
    if (!share) return;
    forget_absence(share);
    if (type == SHARE_ATTACH) {
        share->attached = true;
        memset(share->hints, 0, sizeof share->hints);
        for (struct request *request = share->held; request; request = request->next)
            forward(share, request->bytes, request->length);
    } else if (type == SHARE_HINT) {
        struct hint hint = {0};
        memcpy(&hint, payload->at, payload->left < sizeof hint ? payload->left : sizeof hint);
        share->hints[hint.node % HINTS] = hint;
        share->changed = hint.node;
        share->changed_since = monotonic_nanos();
    } else if (type == SHARE_REPLAY) {
        if (share->replays.waiting < MAX_WAITING_REPLAYS) worker_send(&share->replays, payload);
    } else {
        take_message(share, type == SHARE_IN_ORDER, payload);
    }
}

bool shares_pump(void) {
    bool moved = false;
    for (struct share *share = shares; share; share = share->next) {
        for (int turns = 0; take_request(share); turns++) {
            if (turns < MAX_IN_FLIGHT) continue;
            moved = true;
            break;
        }
        moved |= worker_pump(&share->notices);
        moved |= worker_pump(&share->replays);
    }
    return moved;
}

bool shares_await_answer(frame_handler *handle) {
    static unsigned to_skip;
    if (!awaited) return false;
    if (to_skip > 0) {
        to_skip--;
    } else {
        for (int64_t end = monotonic_nanos() + SPIN_NANOS; awaited && monotonic_nanos() < end;) link_poll(handle);
        if (awaited) to_skip = SPINS_TO_SKIP;
    }
    awaited = NULL;
    return true;
}

void shares_wipe(void) {
    free_buffer(&buffer);
    free_buffer(&spare_buffer);
    for (struct share *share = shares; share; share = share->next) forget_absence(share);
}

void shares_detach(void) {
    for (struct share *share = shares; share; share = share->next) share->attached = false;
}
