/* Reads only what Ramet has written: the host passes a user's archive through its own reader first. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tar.h"
#include "util.h"

enum { MAX_EXTENSION_BYTES = 2 << 20 };

static FILE *in;
/* What takes the place of each member's first name, or empty. */
static char top[PATH_MAX];

static struct {
    struct tar_header header;
    char name[PATH_MAX], link[PATH_MAX];
    uint64_t size, uid, gid, modified;
} member;

/* A folder's time is set last, since filling it changes that. */
static struct folder_time {
    struct folder_time *next;
    time_t modified;
    char name[];
} *folder_times;

/* In base 256, or in octal digits that may fill the field. */
static uint64_t number(const char *field, size_t size) {
    char digits[sizeof member.header.size + 1] = {0};
    if (!(*field & 0x80)) return strtoull(memcpy(digits, field, size), NULL, 8);
    uint64_t value = 0;
    for (size_t i = 1; i < size; i++) value = value << 8 | (uint8_t)field[i];
    return value;
}

static bool take(void *bytes, size_t count) {
    errno = 0;
    return count == 0 || fread(bytes, count, 1, in) == 1 || fail("the archive is cut short");
}

static bool skip_padding(uint64_t size) { return take((char[TAR_BLOCK]){0}, -size % TAR_BLOCK); }

static bool apply_record(char *key) {
    char *value = strchr(key, '=');
    if (!value) return true;
    *value++ = '\0';
    char *text = strcmp(key, "path") == 0 ? member.name : strcmp(key, "linkpath") == 0 ? member.link : NULL;
    errno = ENAMETOOLONG;
    if (text && snprintf(text, PATH_MAX, "%s", value) >= PATH_MAX) return fail("create %.200s", value);
    if (strcmp(key, "size") == 0) member.size = strtoull(value, NULL, 10);
    if (strcmp(key, "uid") == 0) member.uid = strtoull(value, NULL, 10);
    if (strcmp(key, "gid") == 0) member.gid = strtoull(value, NULL, 10);
    if (strcmp(key, "mtime") == 0) member.modified = strtoull(value, NULL, 10);
    return true;
}

/* At the end, the name is empty. */
static bool next_member(void) {
    struct tar_header *header = &member.header;
    if (!take(header, sizeof *header)) return false;
    size_t length = header->type == 'x' ? number(header->size, sizeof header->size) : 0;
    char *records = length < MAX_EXTENSION_BYTES ? calloc(1, length + 1) : NULL;
    if (!records) return fail("read the archive");
    if (length && !(take(records, length) && skip_padding(length) && take(header, sizeof *header))) return false;
    snprintf(member.name, PATH_MAX, "%.100s", header->name);
    snprintf(member.link, PATH_MAX, "%.100s", header->link);
    member.size = number(header->size, sizeof header->size);
    member.uid = number(header->uid, sizeof header->uid);
    member.gid = number(header->gid, sizeof header->gid);
    member.modified = number(header->modified, sizeof header->modified);
    for (char *record = records, *key; record < records + length;) {
        size_t size = strtoul(record, &key, 10);
        if (size < 5 || size > (size_t)(records + length - record) || key + 1 >= record + size) break;
        record += size;
        record[-1] = '\0';
        if (!apply_record(key + 1)) return false;
    }
    free(records);
    return true;
}

static bool rename_top(char name[PATH_MAX]) {
    char renamed[PATH_MAX];
    if (!*top) return true;
    errno = ENAMETOOLONG;
    if (snprintf(renamed, PATH_MAX, "%s%s", top, name + strcspn(name, "/")) >= PATH_MAX)
        return fail("create %.200s", name);
    strcpy(name, renamed);
    return true;
}

/* A file that is mounted cannot be replaced, and is written over instead. */
static bool write_content(void) {
    static char bytes[64 * 1024];
    int out = open(member.name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (out < 0) return fail("create %s", member.name);
    for (uint64_t left = member.size; left > 0;) {
        size_t count = left < sizeof bytes ? left : sizeof bytes;
        if (!take(bytes, count)) return false;
        left -= count;
        if (!write_all(out, bytes, count)) return fail("write %s", member.name);
    }
    return (close(out) == 0 || fail("write %s", member.name)) && skip_padding(member.size);
}

static bool create(void) {
    const struct tar_header *header = &member.header;
    const char *name = member.name;
    char type = header->type;
    struct stat old;
    if (!make_parent(member.name)) return false;
    if (type == '5') {
        errno = 0;
        return (stat(name, &old) == 0 ? S_ISDIR(old.st_mode) : mkdir(name, 0700) == 0) ||
               fail("put a folder at %s", name);
    }
    if (unlink(name) < 0 && errno != ENOENT && errno != EBUSY) return fail("replace %s", name);
    if (type == '0') return write_content();
    dev_t device = makedev(number(header->major, sizeof header->major), number(header->minor, sizeof header->minor));
    int result = type == '1'   ? link(member.link, name)
                 : type == '2' ? symlink(member.link, name)
                               : mknod(name,
                                       type == '3'   ? S_IFCHR
                                       : type == '4' ? S_IFBLK
                                                     : S_IFIFO,
                                       device);
    return result == 0 || fail("create %s", name);
}

static bool set_time(const char *name, time_t modified) {
    return utimensat(AT_FDCWD, name, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {modified, 0}}, AT_SYMLINK_NOFOLLOW) ==
               0 ||
           fail("set the time of %s", name);
}

static bool describe(const struct account *owner) {
    char type = member.header.type;
    if (type == '1' || strcmp(member.name, ".") == 0) return true;
    if (lchown(member.name, owner ? owner->uid : member.uid, owner ? owner->gid : member.gid) < 0 ||
        (type != '2' && chmod(member.name, number(member.header.mode, sizeof member.header.mode)) < 0))
        return fail("set the owner and mode of %s", member.name);
    struct folder_time *time = type == '5' ? malloc(sizeof *time + strlen(member.name) + 1) : NULL;
    if (!time) return set_time(member.name, member.modified);
    *time = (struct folder_time){folder_times, member.modified};
    strcpy(time->name, member.name);
    folder_times = time;
    return true;
}

static bool choose_place(const char *target, enum tar_placement placement) {
    if (chdir(target) == 0) return true;
    size_t length = strlen(target);
    bool wants_folder =
        placement == TAR_INTO || length == 0 || (target[length - 1] == '/' && member.header.type != '5');
    if (wants_folder || (errno != ENOENT && errno != ENOTDIR)) return fail("copy into %s", target);
    while (length > 1 && target[length - 1] == '/') length--;
    if (realpath(target, top)) return true;
    snprintf(top, sizeof top, "%.*s", (int)length, target);
    char *slash = strrchr(top, '/');
    if (!slash || slash == top) return true;
    *slash = '\0';
    bool has_parent = access(top, F_OK) == 0 || fail("copy into %s", top);
    *slash = '/';
    return has_parent;
}

bool tar_unpack(FILE *stream, const char *target, enum tar_placement placement, const struct account *owner) {
    in = stream;
    if (!next_member() || !choose_place(target, placement)) return false;
    while (*member.name) {
        if (!rename_top(member.name) || (member.header.type == '1' && !rename_top(member.link)) || !create() ||
            !describe(owner) || !next_member())
            return false;
    }
    for (struct folder_time *time = folder_times; time; time = time->next) {
        if (!set_time(time->name, time->modified)) return false;
    }
    return take((char[TAR_BLOCK]){0}, TAR_BLOCK);
}
