/* The fields of requests and replies, and which function answers which request. */
#include <pthread.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "lisafs.h"

void take(struct call *call, void *bytes, size_t count) {
    if ((call->malformed |= count > call->left)) return (void)memset(bytes, 0, count);
    memcpy(bytes, call->request, count);
    call->request += count;
    call->left -= count;
}

size_t take_text(struct call *call, char *text, size_t size) {
    size_t length = TAKE(call, uint16_t);
    if ((call->malformed |= length >= size)) length = 0;
    take(call, text, length);
    text[length] = '\0';
    call->malformed |= strlen(text) != length;
    return length;
}

bool has_room(const struct call *call, size_t count) { return count <= MAX_MESSAGE_BYTES - call->length; }

void put(struct call *call, const void *bytes, size_t count) {
    if ((call->malformed |= !has_room(call, count))) return;
    memcpy(call->reply + call->length, bytes, count);
    call->length += count;
}

void put_text(struct call *call, const void *text, size_t length) {
    PUT(call, uint16_t, length);
    put(call, text, length);
}

/* The first fields of Linux's struct statx. */
struct status {
    uint32_t mask, block_size;
    uint64_t attributes;
    uint32_t links, user, group, mode;
    uint64_t inode, size, blocks, attributes_mask;
    struct timespec accessed, born, changed, modified;
    uint32_t special_major, special_minor, major, minor;
};

int put_status(struct call *call, const struct handle *handle) {
    enum { BASIC_FIELDS = 0x7ff };
    struct stat found = {.st_mode = S_IFDIR | 0555, .st_nlink = 2, .st_ino = 1, .st_blksize = 4096};
    int result = handle->export ? owners_status(handle->file, &found) : 0;
    if (result < 0) return result;
    /* A placeholder has no blocks, and tar would take all of it for a hole. */
    if (S_ISREG(found.st_mode) && found.st_size > 0 && found.st_blocks * 512 < found.st_size &&
        tree_node_of(&handle->export->tree, handle->file, &(struct pack_node){0}))
        found.st_blocks = (found.st_size + 511) / 512;
    /* Each export is a device of its own, or the sentry would merge a file that two of them have. */
    struct status status = {BASIC_FIELDS,
                            found.st_blksize,
                            0,
                            found.st_nlink,
                            found.st_uid,
                            found.st_gid,
                            found.st_mode,
                            found.st_ino,
                            found.st_size,
                            found.st_blocks,
                            0,
                            found.st_atim,
                            {0},
                            found.st_ctim,
                            found.st_mtim,
                            major(found.st_rdev),
                            minor(found.st_rdev),
                            handle->export ? handle->export->number : 0,
                            found.st_dev};
    put(call, &status, sizeof status);
    return 0;
}

int put_inode(struct call *call, const struct export *export, int descriptor) {
    SCOPED int file = descriptor;
    struct stat found;
    if (file < 0 || fstat(file, &found) < 0) return file < 0 ? file : -errno;
    struct handle handle = {.file = keep(&file), .type = found.st_mode & S_IFMT, .export = export};
    /* A single file that is shared has no directory to tell of it. */
    if (!call->connection->exclusive && export->tree.pack < 0 &&
        (handle.type == S_IFDIR || (fstat(export->tree.root, &found) == 0 && !S_ISDIR(found.st_mode))))
        handle.watch = changes_watch(handle.file);
    PUT(call, uint64_t, handle_add(handle));
    return put_status(call, &handle);
}

/* Told EPERM, the sentry keeps a socket to itself, so that none joins the guest to the host. */
static int refuse_bind(struct call *call) { return (void)call, -EPERM; }

static int refuse_connect(struct call *call) { return (void)call, -ECONNREFUSED; }

static operation *const OPERATIONS[MESSAGE_TYPES] = {
    [MOUNT] = serve_mount,
    [CHANNEL] = serve_channel,
    [FSTAT] = serve_stat,
    [SET_STAT] = serve_set_stat,
    [WALK] = serve_walk,
    [WALK_STAT] = serve_walk_stat,
    [OPEN_AT] = serve_open,
    [OPEN_CREATE_AT] = serve_open_create,
    [CLOSE] = serve_close,
    [FSYNC] = serve_sync,
    [PWRITE] = serve_write,
    [PREAD] = serve_read,
    [MKDIR_AT] = serve_mkdir,
    [MKNOD_AT] = serve_mknod,
    [SYMLINK_AT] = serve_symlink,
    [LINK_AT] = serve_link,
    [FSTATFS] = serve_statfs,
    [FALLOCATE] = serve_allocate,
    [READ_LINK_AT] = serve_read_link,
    [CONNECT] = refuse_connect,
    [UNLINK_AT] = serve_unlink,
    [RENAME_AT] = serve_rename,
    [GETDENTS] = serve_getdents,
    [GET_XATTR] = serve_get_xattr,
    [SET_XATTR] = serve_set_xattr,
    [LIST_XATTR] = serve_list_xattr,
    [REMOVE_XATTR] = serve_remove_xattr,
    [BIND_AT] = refuse_bind,
    [RENAME_AT2] = serve_rename,
};

int serve_mount(struct call *call) {
    struct handle root = {.file = -1, .type = S_IFDIR};
    PUT(call, uint64_t, handle_add(root));
    put_status(call, &root);
    PUT(call, uint32_t, MAX_MESSAGE_BYTES);
    uint16_t supported[MESSAGE_TYPES], count = 0;
    for (unsigned type = 0; type < MESSAGE_TYPES; type++) {
        if (OPERATIONS[type]) supported[count++] = type;
    }
    PUT(call, uint16_t, count);
    put(call, supported, count * sizeof *supported);
    return 0;
}

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

void let_others_in(bool now) { (now ? pthread_mutex_unlock : pthread_mutex_lock)(&turn); }

enum message_type answer(struct call *call, unsigned type) {
    let_others_in(false);
    int result = type < MESSAGE_TYPES && OPERATIONS[type] ? OPERATIONS[type](call) : -EOPNOTSUPP;
    let_others_in(true);
    if (result >= 0 && !call->malformed) return type;
    while (call->donations > 0) close_if_open(&call->donated[--call->donations]);
    uint32_t error = result < 0 ? -result : EINVAL;
    memcpy(call->reply, &error, call->length = sizeof error);
    return ERROR;
}
