#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "refusal.h"
#include "util.h"

enum { CREATED = 'C', WRITTEN = 'W', REMOVED = 'D', RENAMED = 'R', ATTRIBUTES = 'A' };
enum { WATCHED = IN_CREATE | IN_MODIFY | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF };

/* Their paths end in a slash. */
static struct directory {
    struct directory *next;
    int watch;
    char path[];
} *directories;

static int events;
static bool is_ready;
static size_t top_length;

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static bool is_draft(const char *name) {
    return starts_with(name, DRAFT_OF_NEW_FILE) || starts_with(name, DRAFT_OF_OLD_FILE);
}

static void report(char kind, const char *path) {
    if (is_ready) printf("%c%s%c", kind, path + top_length, 0);
}

static struct directory *find(int watch) {
    struct directory *directory = directories;
    while (directory && directory->watch != watch) directory = directory->next;
    return directory;
}

/* Returns -1 for one that has gone again, or that the user may not read. */
static int add(const char *path) {
    /* gVisor would let anyone watch it. */
    int watch = access(path, R_OK) < 0 ? -1 : inotify_add_watch(events, path, WATCHED | IN_ONLYDIR | IN_EXCL_UNLINK);
    if (watch < 0 && errno == ENOSPC)
        refuse_because(REFUSAL_EXHAUSTED, "watch", path, "the guest's limit of watched directories is reached");
    if (watch < 0 && errno != ENOENT && errno != ENOTDIR && errno != EACCES) refuse("watch", path);
    if (watch < 0 || (is_ready && find(watch))) return watch;
    struct directory *directory = malloc(sizeof *directory + strlen(path) + 1);
    if (!directory) refuse("watch", path);
    *directory = (struct directory){directories, watch};
    strcpy(directory->path, path);
    directories = directory;
    return watch;
}

/* That directory, and those below it. */
static void forget(const char *path) {
    size_t length = strlen(path);
    for (struct directory **link = &directories, *directory; (directory = *link);) {
        if (starts_with(directory->path, path) && directory->path[length] == '/') {
            inotify_rm_watch(events, directory->watch);
            *link = directory->next;
            free(directory);
        } else {
            link = &directory->next;
        }
    }
}

static void add_tree(int parent, const char *name, char *path);

/* A new directory may be filled before its watch is in place. */
static void discover(int directory, const char *name, char *path) {
    struct stat file;
    if (is_draft(name) || fstatat(directory, name, &file, AT_SYMLINK_NOFOLLOW) < 0) return;
    report(CREATED, path);
    if (S_ISREG(file.st_mode) && file.st_size > 0) report(WRITTEN, path);
    if (S_ISDIR(file.st_mode)) add_tree(directory, name, path);
}

static void add_tree(int parent, const char *name, char *path) {
    static char with_slash[PATH_MAX + 1];
    if (add(strcat(strcpy(with_slash, path), "/")) >= 0) files_each_child(parent, name, path, discover);
}

/* A draft that takes a file's place is reported as the write that it is. */
static void take(const struct inotify_event *event, char *path, bool recursive) {
    static uint32_t draft_cookie;
    static bool draft_is_new;
    if (is_draft(event->name)) {
        if (!(event->mask & IN_MOVED_FROM)) return;
        draft_cookie = event->cookie;
        draft_is_new = starts_with(event->name, DRAFT_OF_NEW_FILE);
    } else if (event->mask & IN_MOVED_TO && event->cookie == draft_cookie) {
        if (draft_is_new) report(CREATED, path);
        report(WRITTEN, path);
    } else if (event->mask & (IN_CREATE | IN_MOVED_TO)) {
        report(CREATED, path);
        if (recursive && event->mask & IN_ISDIR) add_tree(AT_FDCWD, path, path);
    } else if (event->mask & (IN_DELETE | IN_MOVED_FROM)) {
        report(event->mask & IN_DELETE ? REMOVED : RENAMED, path);
        if (event->mask & IN_ISDIR) forget(path);
    } else {
        report(event->mask & IN_MODIFY ? WRITTEN : ATTRIBUTES, path);
    }
}

void files_watch(const char *top, bool recursive) {
    static _Alignas(struct inotify_event) char bytes[64 * 1024];
    static char path[PATH_MAX];
    files_require_directory("watch", top);
    if ((events = inotify_init()) < 0) refuse("watch", top);
    top_length = snprintf(path, sizeof path, "%s/", top);
    int top_watch = add(path);
    if (top_watch < 0) refuse("watch", top);
    if (recursive) files_each_child(AT_FDCWD, path, path, discover);
    is_ready = true;
    putchar('\0');

    for (ssize_t count; fflush(stdout) == 0 && (count = read(events, bytes, sizeof bytes)) > 0;) {
        for (const char *at = bytes; at < bytes + count;) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            if (event->mask & IN_Q_OVERFLOW)
                refuse_because(REFUSAL_EXHAUSTED, "watch", top, "changes came faster than they were read");
            if (event->wd == top_watch && event->mask & (IN_MOVE_SELF | IN_DELETE_SELF | IN_IGNORED)) return;
            const struct directory *directory = event->len ? find(event->wd) : NULL;
            if (!directory) continue;
            if (snprintf(path, sizeof path, "%s%s", directory->path, event->name) >= PATH_MAX)
                refuse_because(REFUSAL_INVALID, "watch", path, "the path is too long");
            take(event, path, recursive);
        }
    }
    refuse("watch", top);
}
