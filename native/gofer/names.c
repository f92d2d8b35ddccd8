/* The requests that find, list, make and remove names. Each takes one name in one directory, so none can leave its
 * tree. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../shared/pretence.h"
#include "lisafs.h"

enum { WALKED = 0, NO_SUCH_NAME = 1, MET_A_LINK = 2, RENAME_NO_REPLACE = 1, RENAME_SWAP = 2, RENAME_TO_WHITEOUT = 4 };

static int take_name(struct call *call, char name[NAME_MAX + 1]) {
    take_text(call, name, NAME_MAX + 1);
    return call->malformed ? -ENAMETOOLONG : is_plain_name(name) ? 0 : -EINVAL;
}

/* Moves `at` to a child, whose descriptor it returns. */
static int step(struct handle *at, const char *name) {
    int result = at->export ? tree_find(&at->export->tree, at->file, name) : export_named(name, &at->export);
    if (result >= 0 && at->file < 0) result = checked(dup(at->export->tree.root));
    struct stat found;
    if (result >= 0 && fstat(result, &found) == 0) at->type = found.st_mode & S_IFMT;
    return at->file = result;
}

static int walk(struct call *call, bool gives_handles) {
    enum { INODE_BYTES = 152 };
    struct handle at;
    if (handle_find(TAKE(call, uint64_t), &at) < 0) return -EBADF;
    uint16_t names = TAKE(call, uint16_t), found = 0;
    uint8_t outcome = WALKED;
    if (!has_room(call, (names + 1) * INODE_BYTES)) return -ENAMETOOLONG;
    call->length = gives_handles + sizeof found;
    SCOPED int last = -1;
    for (; found < names; found++) {
        char name[NAME_MAX + 1];
        int result = take_name(call, name);
        /* An empty first name stands for the start itself. */
        if (!gives_handles && found == 0 && !*name && !call->malformed) {
            if ((result = put_status(call, &at)) < 0) return result;
            continue;
        }
        if (at.type == S_IFLNK) {
            outcome = MET_A_LINK;
            break;
        }
        SCOPED int parent = keep(&last);
        if (result == 0) result = last = step(&at, name);
        if (result == -ENOENT) {
            outcome = NO_SUCH_NAME;
            break;
        }
        if (result >= 0)
            result = gives_handles ? put_inode(call, at.export, checked(dup(last))) : put_status(call, &at);
        if (result < 0) return result;
    }
    *call->reply = outcome;
    memcpy(call->reply + gives_handles, &found, sizeof found);
    return 0;
}

int serve_walk(struct call *call) { return walk(call, true); }

int serve_walk_stat(struct call *call) { return walk(call, false); }

int serve_getdents(struct call *call) {
    static _Alignas(struct dirent) char listed[32 * 1024];
    struct handle folder;
    struct stat status;
    int result = take_handle(call, false, &folder);
    if (result < 0) return result;
    /* A negative count asks for the beginning. */
    if (TAKE(call, int32_t) < 0 && ((result = tree_fill(&folder.export->tree, folder.file)) < 0 ||
                                    (result = checked(lseek(folder.file, 0, SEEK_SET))) < 0))
        return result;
    long length = syscall(SYS_getdents64, folder.file, listed, sizeof listed);
    if (length < 0 || fstat(folder.file, &status) < 0) return -errno;
    uint16_t count = 0;
    call->length = sizeof count;
    for (struct dirent *entry = (void *)listed; (char *)entry < listed + length;
         entry = (void *)entry + entry->d_reclen) {
        PUT(call, uint64_t, entry->d_ino);
        PUT(call, uint32_t, status.st_dev);
        PUT(call, uint32_t, folder.export->number);
        PUT(call, uint64_t, entry->d_off);
        PUT(call, uint8_t, entry->d_type);
        put_text(call, entry->d_name, strlen(entry->d_name));
        count++;
    }
    memcpy(call->reply, &count, sizeof count);
    return 0;
}

/* A name that is to be made. */
struct creation {
    struct handle folder;
    uid_t user;
    gid_t group;
    mode_t mode;
    char name[NAME_MAX + 1];
};

static int take_creator(struct call *call, bool has_mode, struct creation *new) {
    int result = take_handle(call, true, &new->folder);
    new->user = TAKE(call, uint32_t);
    new->group = TAKE(call, uint32_t);
    new->mode = has_mode ? (uint16_t)TAKE(call, uint64_t) : 0;
    return result;
}

/* The pack may have the name, where the directory does not show it yet. */
static int take_free_name(struct call *call, struct creation *new) {
    int result = take_name(call, new->name);
    SCOPED int found = result < 0 ? result : tree_find(&new->folder.export->tree, new->folder.file, new->name);
    if (found != -ENOENT) return found < 0 ? found : -EEXIST;
    changes_expect(&new->folder, new->name);
    return 0;
}

/* The agent pretends in read-only exports too. */
static bool is_pretended(const struct call *call, const struct creation *new, int taken) {
    return (taken == 0 || taken == -EROFS) && new->folder.export && !call->connection->exclusive &&
           (new->mode & ~(S_IFMT | S_ISGID)) == PRETENDED_MODE;
}

static int pretend_to_make(struct call *call, struct creation *new) {
    const struct export *export = new->folder.export;
    int result = take_name(call, new->name);
    return result < 0 ? result : put_inode(call, export, tree_find(&export->tree, new->folder.file, new->name));
}

/* Gives what was just made its owner and mode, or removes it again. */
static int adopt(struct call *call, const struct creation *new, mode_t type, struct handle *made) {
    const struct export *export = new->folder.export;
    SCOPED int file = checked(openat(new->folder.file, new->name, O_PATH | O_NOFOLLOW));
    mode_t mode = type == S_IFDIR || export->setuid ? new->mode : new->mode & ~(S_ISUID | S_ISGID);
    int result = file < 0 ? file : owners_set(file, new->user, new->group, mode);
    if (result < 0) return unlinkat(new->folder.file, new->name, type == S_IFDIR ? AT_REMOVEDIR : 0), result;
    *made = (struct handle){.file = file, .type = type, .export = export};
    return put_inode(call, export, keep(&file));
}

int serve_open_create(struct call *call) {
    struct creation new;
    struct handle made;
    int result = take_creator(call, true, &new);
    uint32_t flags = TAKE(call, uint32_t);
    if (result < 0 || (result = take_free_name(call, &new)) < 0) return result;
    if (mknodat(new.folder.file, new.name, S_IFREG | 0600, 0) < 0) return -errno;
    return (result = adopt(call, &new, S_IFREG, &made)) < 0 ? result : put_open(call, &made, flags);
}

int serve_mkdir(struct call *call) {
    struct creation new;
    int result = take_creator(call, true, &new);
    if (is_pretended(call, &new, result)) return pretend_to_make(call, &new);
    if (result < 0 || (result = take_free_name(call, &new)) < 0) return result;
    return mkdirat(new.folder.file, new.name, 0700) < 0 ? -errno : adopt(call, &new, S_IFDIR, &(struct handle){0});
}

/* An overlay's whiteout is the only device that can be made. Told EPERM, the sentry keeps a pipe to itself. */
int serve_mknod(struct call *call) {
    struct creation new;
    int result = take_creator(call, true, &new);
    uint64_t device = TAKE(call, uint64_t);
    if (is_pretended(call, &new, result)) return pretend_to_make(call, &new);
    if (result < 0 || (result = take_free_name(call, &new)) < 0) return result;
    mode_t type = new.mode & S_IFMT;
    if (type != S_IFREG && (type != S_IFCHR || device != 0)) return -EPERM;
    return mknodat(new.folder.file, new.name, type | 0600, 0) < 0 ? -errno
                                                                  : adopt(call, &new, type, &(struct handle){0});
}

int serve_symlink(struct call *call) {
    struct creation new;
    char target[PATH_MAX];
    int result = take_creator(call, false, &new);
    if (result < 0 || (result = take_free_name(call, &new)) < 0) return result;
    take_text(call, target, sizeof target);
    if (call->malformed) return -ENAMETOOLONG;
    return symlinkat(target, new.folder.file, new.name) < 0 ? -errno : adopt(call, &new, S_IFLNK, &(struct handle){0});
}

int serve_link(struct call *call) {
    struct creation new;
    struct handle file;
    int result;
    if ((result = take_handle(call, true, &new.folder)) < 0 || (result = take_handle(call, true, &file)) < 0 ||
        (result = take_free_name(call, &new)) < 0)
        return result;
    if (file.export != new.folder.export) return -EXDEV;
    if (linkat(AT_FDCWD, name_of(file.file).path, new.folder.file, new.name, AT_SYMLINK_FOLLOW) < 0) return -errno;
    return put_inode(call, file.export, tree_find(&file.export->tree, new.folder.file, new.name));
}

/* A name that left a placeholder would come back from the pack, and a placeholder only seems to be empty. */
static int prepare_removal(const struct handle *folder, const char *name) {
    const struct tree *tree = &folder->export->tree;
    int result = tree_fill(tree, folder->file);
    if (result < 0 || tree->pack < 0) return result;
    SCOPED int child = openat(folder->file, name, O_PATH | O_NOFOLLOW | O_DIRECTORY);
    return child < 0 ? 0 : tree_fill(tree, child);
}

int serve_unlink(struct call *call) {
    struct handle folder;
    char name[NAME_MAX + 1];
    int result = take_handle(call, true, &folder);
    uint32_t flags = TAKE(call, uint32_t);
    if (result < 0 || (result = take_name(call, name)) < 0 || (result = prepare_removal(&folder, name)) < 0)
        return result;
    changes_expect(&folder, name);
    return checked(unlinkat(folder.file, name, flags & AT_REMOVEDIR));
}

int serve_rename(struct call *call) {
    struct handle from, to;
    char old_name[NAME_MAX + 1], new_name[NAME_MAX + 1];
    int result;
    if ((result = take_handle(call, true, &from)) < 0 || (result = take_handle(call, true, &to)) < 0 ||
        (result = take_name(call, old_name)) < 0 || (result = take_name(call, new_name)) < 0)
        return result;
    uint32_t flags = call->left ? TAKE(call, uint32_t) : 0;
    if (from.export != to.export) return -EXDEV;
    if (flags & ~(RENAME_NO_REPLACE | RENAME_SWAP | RENAME_TO_WHITEOUT)) return -EINVAL;
    if ((result = tree_fill(&from.export->tree, from.file)) < 0 || (result = prepare_removal(&to, new_name)) < 0)
        return result;
    changes_expect(&from, old_name);
    changes_expect(&to, new_name);
    return checked(syscall(SYS_renameat2, from.file, old_name, to.file, new_name, flags));
}

int serve_read_link(struct call *call) {
    struct handle link;
    char target[PATH_MAX];
    int result = take_handle(call, false, &link);
    if (result < 0 || (result = checked(readlinkat(link.file, "", target, sizeof target))) < 0) return result;
    put_text(call, target, result);
    return 0;
}
