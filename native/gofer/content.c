/* The requests for a file's bytes. The sentry gets a descriptor where it can, and then reads, writes and syncs by
 * itself. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lisafs.h"

int put_open(struct call *call, const struct handle *place, uint32_t flags) {
    const struct tree *tree = &place->export->tree;
    flags &= O_ACCMODE | O_TRUNC;
    if (flags != O_RDONLY && place->export->read_only) return -EROFS;
    /* Opening a device or a pipe would act on the host. */
    if (place->type != S_IFREG && place->type != S_IFDIR) return -EPERM;
    /* Where others may change the file, the sentry can map it only through a descriptor. */
    int result = place->type == S_IFDIR        ? 0
                 : flags & O_TRUNC             ? tree_empty(tree, place->file)
                 : call->connection->exclusive ? tree_node_of(tree, place->file, &(struct pack_node){0})
                                               : tree_fill(tree, place->file);
    int file = result < 0 ? result : reopen(place->file, flags);
    if (file < 0) return file;
    PUT(call, uint64_t,
        handle_add((struct handle){.file = file, .type = place->type, .is_open = true, .export = place->export}));
    bool is_placeholder = result > 0;
    if (place->type == S_IFREG && !is_placeholder && (call->donated[0] = dup(file)) >= 0) call->donations = 1;
    return 0;
}

int serve_open(struct call *call) {
    struct handle place;
    int result = take_handle(call, false, &place);
    return result < 0 ? result : put_open(call, &place, TAKE(call, uint32_t));
}

int serve_close(struct call *call) {
    for (uint16_t count = TAKE(call, uint16_t); count > 0; count--) handle_close(TAKE(call, uint64_t));
    return 0;
}

int serve_read(struct call *call) {
    struct handle file;
    struct pack_node node;
    uint64_t offset = TAKE(call, uint64_t), length;
    int result = take_handle(call, false, &file);
    uint64_t count = TAKE(call, uint32_t);
    if (result < 0 || (result = tree_node_of(&file.export->tree, file.file, &node)) < 0) return result;
    if (!file.is_open || file.type != S_IFREG || !has_room(call, sizeof length + count)) return -EINVAL;
    if (result > 0) {
        count = offset >= node.size ? 0 : node.size - offset < count ? node.size - offset : count;
        offset += node.content;
    }
    ssize_t got = pread(result > 0 ? file.export->tree.pack : file.file, call->reply + sizeof length, count, offset);
    if (got < 0) return -errno;
    memcpy(call->reply, (length = got, &length), sizeof length);
    call->length = sizeof length + length;
    return 0;
}

int serve_write(struct call *call) {
    struct handle file;
    uint64_t offset = TAKE(call, uint64_t);
    int result = take_handle(call, true, &file);
    uint32_t count = TAKE(call, uint32_t);
    if (result < 0 || (result = tree_fill(&file.export->tree, file.file)) < 0) return result;
    if (count > call->left) return -EINVAL;
    if ((result = checked(pwrite(file.file, call->request, count, offset))) >= 0) PUT(call, uint64_t, result);
    return result;
}

int serve_allocate(struct call *call) {
    struct handle file;
    int result = take_handle(call, true, &file);
    uint64_t mode = TAKE(call, uint64_t), offset = TAKE(call, uint64_t), length = TAKE(call, uint64_t);
    if (result < 0 || (result = tree_fill(&file.export->tree, file.file)) < 0) return result;
    return checked(fallocate(file.file, mode, offset, length));
}

int serve_sync(struct call *call) {
    int failure = 0;
    for (uint16_t count = TAKE(call, uint16_t); count > 0 && !call->malformed; count--) {
        struct handle file;
        int result = take_handle(call, false, &file);
        /* Another request may close the handle meanwhile. */
        SCOPED int own = result < 0 ? result : checked(dup(file.file));
        let_others_in(true);
        result = own < 0 ? own : checked(fsync(own));
        let_others_in(false);
        if (!failure) failure = result;
    }
    return failure;
}
