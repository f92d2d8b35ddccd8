/* The requests for a file's status and extended attributes. */
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../shared/pretence.h"
#include "lisafs.h"

/* As in statx. */
enum { MODE = 0x2, USER = 0x8, GROUP = 0x10, ACCESSED = 0x20, MODIFIED = 0x40, SIZE = 0x200 };

int serve_stat(struct call *call) {
    struct handle file;
    return handle_find(TAKE(call, uint64_t), &file) < 0 ? -EBADF : put_status(call, &file);
}

static int resize(const struct handle *file, uint64_t size) {
    if (file->type != S_IFREG) return -EINVAL;
    int result = (size == 0 ? tree_empty : tree_fill)(&file->export->tree, file->file);
    return result < 0 ? result : checked(truncate(name_of(file->file).path, size));
}

int serve_set_stat(struct call *call) {
    struct handle file;
    struct {
        uint32_t mask, mode, user, group;
        uint64_t size;
        struct timespec times[2];
    } asked;
    int result = take_handle(call, true, &file);
    take(call, &asked, sizeof asked);
    if (!call->connection->exclusive && asked.mask & MODIFIED && asked.times[1].tv_sec == 0 &&
        asked.times[1].tv_nsec == PRETENDED_NANOS) {
        PUT(call, uint64_t, 0);
        return 0;
    }
    if (result < 0 || call->malformed) return result;
    struct stat now;
    if (asked.mask & MODE && file.type != S_IFDIR && !file.export->setuid &&
        (fstat(file.file, &now) < 0 || asked.mode & ~now.st_mode & (S_ISUID | S_ISGID)))
        return -EPERM;
    if (!(asked.mask & ACCESSED)) asked.times[0].tv_nsec = UTIME_OMIT;
    if (!(asked.mask & MODIFIED)) asked.times[1].tv_nsec = UTIME_OMIT;

    uint32_t failed = 0, error = 0;
    if (asked.mask & SIZE && (result = resize(&file, asked.size)) < 0) failed |= SIZE, error = -result;
    if (asked.mask & (MODE | USER | GROUP) &&
        (result = owners_set(file.file, asked.mask & USER ? asked.user : (uid_t)-1,
                             asked.mask & GROUP ? asked.group : (gid_t)-1,
                             asked.mask & MODE ? asked.mode & ~S_IFMT & 0xffff : (mode_t)-1)) < 0)
        failed |= MODE | USER | GROUP, error = -result;
    if (asked.mask & (ACCESSED | MODIFIED) && utimensat(AT_FDCWD, name_of(file.file).path, asked.times, 0) < 0)
        failed |= ACCESSED | MODIFIED, error = errno;
    PUT(call, uint32_t, failed &asked.mask);
    PUT(call, uint32_t, error);
    return 0;
}

int serve_statfs(struct call *call) {
    struct handle file;
    struct statfs found;
    if (handle_find(TAKE(call, uint64_t), &file) < 0) return -EBADF;
    if ((file.export ? fstatfs(file.file, &found) : statfs(".", &found)) < 0) return -errno;
    uint64_t fields[] = {found.f_type,   found.f_bsize, found.f_blocks, found.f_bfree,
                         found.f_bavail, found.f_files, found.f_ffree,  found.f_namelen};
    put(call, fields, sizeof fields);
    return 0;
}

/* A text's length has 16 bits. */
static char value[UINT16_MAX];

static int take_attribute_name(struct call *call, char name[XATTR_NAME_MAX + 1]) {
    take_text(call, name, XATTR_NAME_MAX + 1);
    return call->malformed ? -ERANGE : is_guests_attribute(name) ? 0 : -EOPNOTSUPP;
}

int serve_get_xattr(struct call *call) {
    struct handle file;
    char name[XATTR_NAME_MAX + 1];
    int result = take_handle(call, false, &file);
    uint32_t room = TAKE(call, uint32_t);
    if (result < 0) return result;
    if (take_attribute_name(call, name) < 0) return -ENODATA;
    if ((result = checked(getxattr(name_of(file.file).path, name, value, sizeof value))) < 0) return result;
    put_text(call, value, result);
    return room && (uint32_t)result > room ? -ERANGE : 0;
}

int serve_set_xattr(struct call *call) {
    struct handle file;
    char name[XATTR_NAME_MAX + 1];
    int result = take_handle(call, true, &file);
    uint32_t flags = TAKE(call, uint32_t);
    if (result < 0 || (result = take_attribute_name(call, name)) < 0) return result;
    uint16_t length = TAKE(call, uint16_t);
    take(call, value, length);
    return call->malformed ? -EINVAL : checked(setxattr(name_of(file.file).path, name, value, length, flags));
}

int serve_remove_xattr(struct call *call) {
    struct handle file;
    char name[XATTR_NAME_MAX + 1];
    int result = take_handle(call, true, &file);
    if (result < 0 || (result = take_attribute_name(call, name)) < 0) return result;
    return checked(removexattr(name_of(file.file).path, name));
}

int serve_list_xattr(struct call *call) {
    struct handle file;
    int result = take_handle(call, false, &file);
    if (result < 0 || (result = checked(listxattr(name_of(file.file).path, value, sizeof value))) < 0) return result;
    uint16_t count = 0;
    call->length = sizeof count;
    for (char *name = value; name < value + result; name += strlen(name) + 1) {
        if (is_guests_attribute(name)) put_text(call, name, strlen(name)), count++;
    }
    memcpy(call->reply, &count, sizeof count);
    return 0;
}
