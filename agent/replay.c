#include "replay.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fuse.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "protocol.h"
#include "util.h"

enum { ATTEMPTS = 3 };

static void forget_name(int device, uint64_t parent, char *name) {
    struct fuse_notify_inval_entry_out entry = {.parent = parent, .namelen = strlen(name)};
    struct fuse_out_header header = {sizeof header + sizeof entry + entry.namelen + 1, FUSE_NOTIFY_INVAL_ENTRY, 0};
    struct iovec parts[] = {{&header, sizeof header}, {&entry, sizeof entry}, {name, entry.namelen + 1}};
    if (writev(device, parts, COUNT(parts)) < 0) return; /* the kernel did not know it */
}

/* The kernel refuses to make a name that a process has already looked up. */
static void make(int device, uint64_t parent, int folder, char *name, bool is_folder) {
    setfsgid(PRETEND_ABSENT);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if ((is_folder ? mkdirat(folder, name, 0700) : mknodat(folder, name, S_IFREG, 0)) == 0 || errno != EEXIST)
            return;
        forget_name(device, parent, name);
    }
}

static void touch(int folder, const char *name, enum change change) {
    struct timespec now = {.tv_nsec = UTIME_NOW}, unchanged = {.tv_nsec = UTIME_OMIT};
    struct stat file;
    if (fstatat(folder, name, &file, AT_SYMLINK_NOFOLLOW) < 0) return;
    setfsgid(PRETEND_FILE);
    if (change & CHANGE_ATTRIBUTES) utimensat(folder, name, (struct timespec[]){now, now}, AT_SYMLINK_NOFOLLOW);
    if (change & CHANGE_WRITTEN) utimensat(folder, name, (struct timespec[]){unchanged, now}, AT_SYMLINK_NOFOLLOW);
    if (change & CHANGE_CLOSED && S_ISREG(file.st_mode))
        close(openat(folder, name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK));
}

void replay(int device, const char *mount, struct reader *message) {
    enum change change = read_u8(message);
    uint64_t parent = read_u64(message);
    const char *below = read_text(message);
    char *name = read_text(message), path[PATH_MAX];
    setfsgid(0);
    if (!*name) {
        touch(AT_FDCWD, mount, change);
        return;
    }
    struct open_how how = {.flags = O_PATH | O_DIRECTORY, .resolve = RESOLVE_NO_SYMLINKS};
    if (snprintf(path, sizeof path, "%s/%s", mount, below) >= (int)sizeof path) return;
    int folder = syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    if (folder < 0) return;
    if (change & CHANGE_REMOVED) {
        forget_name(device, parent, name);
        setfsgid(change & CHANGE_FOLDER ? PRETEND_FOLDER : PRETEND_FILE);
        if (unlinkat(folder, name, change & CHANGE_FOLDER ? AT_REMOVEDIR : 0) < 0) forget_name(device, parent, name);
    }
    if (change & CHANGE_MADE) make(device, parent, folder, name, change & CHANGE_FOLDER);
    setfsgid(0);
    if (change & (CHANGE_WRITTEN | CHANGE_CLOSED | CHANGE_ATTRIBUTES)) touch(folder, name, change);
    close(folder);
}
