#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "account.h"
#include "refusal.h"
#include "util.h"

/* An exec would leave root only its bounding set, and a built-in gets to none. */
static void shed_capabilities(void) {
    struct __user_cap_data_struct sets[2] = {0};
    for (int capability = 0, held; capability < 64 && (held = prctl(PR_CAPBSET_READ, capability)) >= 0; capability++)
        sets[capability / 32].effective = sets[capability / 32].permitted |= (unsigned)held << capability % 32;
    if (syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0}, sets) < 0)
        refuse("drop", "capabilities");
}

void files_require_directory(const char *action, const char *path) {
    struct stat file;
    if (stat(path, &file) < 0) refuse(action, path);
    if (!S_ISDIR(file.st_mode)) refuse_because(REFUSAL_INVALID, action, path, "it is not a directory");
}

bool files_each_child(int parent, const char *name, char *path, child_visitor *visit) {
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    DIR *directory = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!directory) return false;
    size_t length = strlen(path);
    const char *slash = path[length - 1] == '/' ? "" : "/";
    for (struct dirent *entry; errno = 0, entry = readdir(directory); path[length] = '\0') {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        if (length + snprintf(path + length, PATH_MAX - length, "%s%s", slash, entry->d_name) >= PATH_MAX)
            refuse_because(REFUSAL_INVALID, "reach", path, "the path is too long");
        visit(descriptor, entry->d_name, path);
    }
    if (errno && errno != ENOENT) refuse("list", path);
    closedir(directory);
    return true;
}

/* Five texts: the label, four numbers, the owner, the group, and a link's target. */
static bool describe(int directory, const char *name, const char *label, struct stat *file) {
    static char target[PATH_MAX];
    if (fstatat(directory, name, file, AT_SYMLINK_NOFOLLOW) < 0) return false;
    ssize_t length = S_ISLNK(file->st_mode) ? readlinkat(directory, name, target, sizeof target - 1) : 0;
    target[length < 0 ? 0 : length] = '\0';
    printf("%s%c%u %lld %lld %ld%c%s%c%s%c%s%c", label, 0, file->st_mode, (long long)file->st_size,
           (long long)file->st_mtim.tv_sec, file->st_mtim.tv_nsec, 0, account_user_name(file->st_uid), 0,
           account_group_name(file->st_gid), 0, target, 0);
    return true;
}

static void describe_path(const char *path) {
    if (!describe(AT_FDCWD, path, "", &(struct stat){0})) refuse("look at", path);
}

static size_t listed_length;
static long levels_left;

static void list_child(int directory, const char *name, char *path) {
    struct stat file;
    if (!describe(directory, name, path + listed_length, &file)) {
        if (errno != ENOENT) refuse("look at", path);
    } else if (S_ISDIR(file.st_mode) && levels_left > 1) {
        levels_left--;
        if (faccessat(directory, name, X_OK, 0) == 0 && !files_each_child(directory, name, path, list_child) &&
            errno != EACCES && errno != ENOENT)
            refuse("list", path);
        levels_left++;
    }
}

static void list(char *path, const char *depth) {
    files_require_directory("list", path);
    /* The slash has a link followed. */
    if (path[strlen(path) - 1] != '/') strcat(path, "/");
    listed_length = strlen(path);
    levels_left = atol(depth);
    if (!files_each_child(AT_FDCWD, path, path, list_child)) refuse("list", path);
}

static void require_regular(const char *path, const struct stat *file) {
    if (S_ISREG(file->st_mode)) return;
    refuse_because(REFUSAL_INVALID, "read", path,
                   S_ISDIR(file->st_mode) ? "it is a directory" : "it is not a regular file");
}

/* Even opening a device or a FIFO can have an effect, so its type is asked first. */
static void print_content(const char *path) {
    struct stat file;
    if (stat(path, &file) < 0) refuse("read", path);
    require_regular(path, &file);
    int content = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (content < 0 || fstat(content, &file) < 0) refuse("read", path);
    require_regular(path, &file);
    if (!copy_bytes(content, STDOUT_FILENO)) refuse("read", path);
}

/* Prints 1 if it made it. */
static void make_directory(char *path) {
    struct stat file;
    bool was_there = stat(path, &file) == 0;
    if (!was_there && !(make_directories(path) && stat(path, &file) == 0)) {
        if (errno == ENOENT) refuse_because(REFUSAL_CONFLICT, "make", path, "a broken link is in the way");
        refuse_to_place("make", path);
    }
    if (!S_ISDIR(file.st_mode)) refuse_because(REFUSAL_CONFLICT, "make", path, "a file is in the way");
    printf("%d%c", !was_there, 0);
}

static void move(const char *from, char *to) {
    size_t length = strlen(from);
    if (lstat(from, &(struct stat){0}) < 0) refuse("move", from);
    if (strncmp(from, to, length) == 0 && to[length] == '/' && !strstr(to + length, "/../"))
        refuse_because(REFUSAL_INVALID, "move", from, "the new path is inside it");
    if (!make_parent(to) || rename(from, to) < 0) {
        if (errno == EXDEV) refuse_because(REFUSAL_UNSUPPORTED, "move", from, "the new path is on another mount");
        refuse_to_place("move to", to);
    }
    describe_path(to);
}

/* A directory is emptied only once nothing else keeps it from going. So the content of a mount is never touched. */
static void remove_tree(int directory, const char *name, char *path) {
    struct stat file;
    if (fstatat(directory, name, &file, AT_SYMLINK_NOFOLLOW) == 0) {
        int flags = S_ISDIR(file.st_mode) ? AT_REMOVEDIR : 0;
        if (unlinkat(directory, name, flags) == 0) return;
        if (errno == ENOTEMPTY && files_each_child(directory, name, path, remove_tree) &&
            unlinkat(directory, name, flags) == 0)
            return;
    }
    if (errno == EBUSY) refuse_because(REFUSAL_CONFLICT, "remove", path, "something is mounted there");
    if (errno != ENOENT || directory == AT_FDCWD) refuse("remove", path);
}

void files_serve(char **arguments) {
    static char path[PATH_MAX];
    const char *verb = arguments[0];
    char *further = arguments[2];
    snprintf(path, sizeof path - 1, "%s", arguments[1]);
    if (getuid() == 0) shed_capabilities();
    if (strcmp(verb, "stat") == 0) {
        describe_path(path);
    } else if (strcmp(verb, "list") == 0 && further) {
        list(path, further);
    } else if (strcmp(verb, "read") == 0) {
        print_content(path);
    } else if (strcmp(verb, "write") == 0) {
        files_write(path);
        describe_path(path);
    } else if (strcmp(verb, "mkdir") == 0) {
        make_directory(path);
    } else if (strcmp(verb, "move") == 0 && further) {
        move(path, further);
    } else if (strcmp(verb, "remove") == 0) {
        remove_tree(AT_FDCWD, path, path);
    } else if (strcmp(verb, "watch") == 0) {
        files_watch(path, further);
    } else {
        refuse_because(REFUSAL_UNSUPPORTED, verb, path, "the agent does not know how");
    }
    exit(fflush(stdout) == 0 ? 0 : REFUSAL_FAILED);
}
