/*
 * Shows layered disks as raw files, by FUSE, to a VMM that takes no others. It is a child of the VMM in the same jail,
 * and ends with it.
 */
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "../shared/seccomp.h"
#include "keeper.h"
#include "layers.h"

enum { MAX_TRANSFER = 1 << 20, PAGE_BYTES = 4096, IDLE_FLUSH_MS = 1000 };
/* The server keeps the descriptors from here on, and the VMM those below. */
enum { FIRST_OWN_DESCRIPTOR = 256 };

static struct layers *disks[MAX_DISKS];
/* Each disk's connection to the kernel, and then the listener. */
static struct pollfd watched[MAX_DISKS + 1];
static int disk_count;

static int own(int descriptor, const char *name) {
    int moved = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_OWN_DESCRIPTOR);
    if (moved < 0) die(name);
    close(descriptor);
    return moved;
}

void disk_server_mount(const struct layered_disk *layered, const char *target) {
    int files[MAX_LAYERS], device = own(open("/dev/fuse", O_RDWR), "open /dev/fuse");
    for (int i = 0; i < layered->count; i++)
        files[i] = own(open(layered->files[i], i < layered->count - 1 ? O_RDONLY : O_RDWR), layered->files[i]);
    if (layered->count && !(disks[disk_count] = layers_open(files, layered->count))) die("read the disk's layers");
    char options[96];
    snprintf(options, sizeof options, "fd=%d,rootmode=%o,user_id=%u,group_id=%u,allow_other", device, S_IFREG,
             geteuid(), getegid());
    if (mknod(target, S_IFREG, 0) < 0 || mount("layers", target, "fuse", MS_NOSUID | MS_NODEV | MS_NOEXEC, options) < 0)
        die("mount a FUSE file system");
    watched[disk_count++] = (struct pollfd){.fd = device, .events = POLLIN};
}

static union {
    struct fuse_init_out init;
    struct fuse_attr_out attributes;
    struct fuse_open_out open;
    struct fuse_write_out write;
    struct fuse_statfs_out statfs;
    char bytes[MAX_TRANSFER];
} reply;

#define REPLY(field, ...) (reply.field = (typeof(reply.field)){__VA_ARGS__}, (long)sizeof reply.field)

static bool is_within(const struct layers *disk, uint64_t count, uint64_t offset) {
    errno = ENOSPC;
    return offset <= layers_bytes(disk) && count <= layers_bytes(disk) - offset;
}

/* Returns the length of the reply, or a negative errno. */
static long carry_out(struct layers *disk, const struct fuse_in_header *request) {
    const struct fuse_read_in *read = (const void *)(request + 1);
    const struct fuse_write_in *write = (const void *)(request + 1);
    const struct fuse_fallocate_in *range = (const void *)(request + 1);
    uint64_t bytes = layers_bytes(disk);
    switch (request->opcode) {
    case FUSE_INIT:
        return REPLY(init, .major = 7, .minor = 31, .flags = FUSE_MAX_PAGES, .max_write = MAX_TRANSFER,
                     .max_pages = MAX_TRANSFER / PAGE_BYTES);
    case FUSE_GETATTR:
        return REPLY(attributes, .attr_valid = INT32_MAX,
                     .attr = {.ino = 1,
                              .size = bytes,
                              .blocks = bytes / 512,
                              .mode = S_IFREG | 0666,
                              .nlink = 1,
                              .blksize = PAGE_BYTES});
    case FUSE_STATFS:
        return REPLY(statfs, .st.bsize = PAGE_BYTES);
    case FUSE_OPEN:
        /* The host caches the layers' own files, and so once for all clones. */
        return REPLY(open, .open_flags = FOPEN_DIRECT_IO);
    case FUSE_READ: {
        uint64_t left = read->offset < bytes ? bytes - read->offset : 0, count = read->size < left ? read->size : left;
        return count > MAX_TRANSFER                                  ? -EINVAL
               : layers_read(disk, reply.bytes, count, read->offset) ? (long)count
                                                                     : -errno;
    }
    case FUSE_WRITE:
        return is_within(disk, write->size, write->offset) && layers_write(disk, write + 1, write->size, write->offset)
                   ? REPLY(write, .size = write->size)
                   : -errno;
    case FUSE_FALLOCATE:
        /* Any other mode than a plain reservation asks for zeros. */
        return is_within(disk, range->length, range->offset) &&
                       (!(range->mode & ~FALLOC_FL_KEEP_SIZE) || layers_zero(disk, range->length, range->offset))
                   ? 0
                   : -errno;
    case FUSE_FSYNC:
        return layers_flush(disk) ? 0 : -errno;
    default:
        return -ENOSYS;
    }
}

static void answer(int index) {
    static _Alignas(8) char bytes[MAX_TRANSFER + PAGE_BYTES];
    const struct fuse_in_header *request = (const void *)bytes;
    if (read(watched[index].fd, bytes, sizeof bytes) < 0) {
        if (errno == ENODEV) _exit(0);
        return;
    }
    long result = carry_out(disks[index], request);
    struct fuse_out_header header = {sizeof header + (result < 0 ? 0 : result), result < 0 ? result : 0,
                                     request->unique};
    /* The kernel refuses the answer to a request that needs none, or that was given up. */
    if (writev(watched[index].fd, (struct iovec[]){{&header, sizeof header}, {&reply, header.len - sizeof header}}, 2) <
        0)
        return;
}

static bool flush_all(void) {
    bool flushed = true;
    for (int i = 0; i < disk_count; i++) flushed &= !layers_are_dirty(disks[i]) || layers_flush(disks[i]);
    return flushed;
}

/* clang-format off */
static struct sock_filter rules[] = {
    ONLY_OWN_ARCHITECTURE,
    ALLOW_POLL, ALLOW(read), ALLOW(writev), ALLOW(pread64), ALLOW(pwrite64), ALLOW(fdatasync), ALLOW(fallocate),
    ALLOW(ftruncate), ALLOW(accept), ALLOW(sendto), ALLOW(close), ALLOW(mmap), ALLOW(munmap), ALLOW(mprotect), ALLOW(brk),
    ALLOW(madvise), ALLOW(restart_syscall), ALLOW(exit_group), REFUSE,
};
/* clang-format on */

static _Noreturn void serve(const struct plan *plan) {
    syscall(SYS_close_range, STDERR_FILENO + 1, FIRST_OWN_DESCRIPTOR - 1, 0);
    privileges_drop(plan);
    if (!confine_to(0, rules, sizeof rules / sizeof *rules)) die("confine the disk server");
    for (;;) {
        bool dirty = false;
        for (int i = 0; i < disk_count; i++) dirty |= layers_are_dirty(disks[i]);
        if (poll(watched, disk_count + 1, dirty ? IDLE_FLUSH_MS : -1) == 0) flush_all();
        for (int i = 0; i < disk_count; i++) {
            if (watched[i].revents) answer(i);
        }
        int daemon = watched[disk_count].revents ? accept(watched[disk_count].fd, NULL, NULL) : -1;
        if (daemon < 0) continue;
        if (flush_all()) send(daemon, "flushed", strlen("flushed"), MSG_NOSIGNAL);
        close(daemon);
    }
}

void disk_server_listen(void) {
    watched[disk_count] = (struct pollfd){.fd = own(listen_at("disks.sock"), "disks.sock"), .events = POLLIN};
}

void disk_server_start(const struct plan *plan) {
    if (spawn(0, -1) == 0) serve(plan);
}
