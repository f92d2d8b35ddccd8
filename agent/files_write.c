/* The content goes into a draft, which takes the file's place only once it is whole. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "files.h"
#include "refusal.h"
#include "util.h"

enum { MAX_LINKS = 40 };

/* For the draft of a file that may be written, in a directory that may not. */
static const char ELSEWHERE[] = "/dev/shm/";

static char draft_path[PATH_MAX + 32];

static void discard_draft(void) {
    if (*draft_path) unlink(draft_path);
}

/* A write is killed when its client dies, and in a clone. A process of another session is spared, and tidies up. */
static void discard_draft_if_killed(const char *path) {
    int alive[2];
    pid_t pid = pipe(alive) < 0 ? -1 : fork();
    if (pid < 0) refuse("write", path);
    if (pid > 0) return;
    setsid();
    close(alive[1]);
    if (read(alive[0], &(char){0}, 1) == 0) discard_draft();
    _exit(0);
}

/* Unlike realpath, this also finds a file that is yet to be made. */
static void follow_links(const char *path, char target[PATH_MAX]) {
    char link[PATH_MAX];
    strcpy(target, path);
    for (ssize_t length, count = 0; (length = readlink(target, link, sizeof link - 1)) > 0; count++) {
        link[length] = '\0';
        size_t kept = *link == '/' ? 0 : strrchr(target, '/') + 1 - target;
        errno = count == MAX_LINKS ? ELOOP : ENAMETOOLONG;
        if (count == MAX_LINKS || kept + length >= PATH_MAX) refuse("write", path);
        strcpy(target + kept, link);
    }
}

static int open_draft_beside(const char *file, bool replaces) {
    snprintf(draft_path, sizeof draft_path, "%.*s%sXXXXXX", (int)(strrchr(file, '/') + 1 - file), file,
             replaces ? DRAFT_OF_OLD_FILE : DRAFT_OF_NEW_FILE);
    int draft = mkstemp(draft_path);
    if (draft < 0) *draft_path = '\0';
    return draft;
}

static size_t receive_piece(const char *path, char *piece) {
    uint32_t length;
    if (fread(&length, sizeof length, 1, stdin) != 1 || length > FILE_PIECE_BYTES ||
        fread(piece, 1, length, stdin) != length)
        refuse_because(REFUSAL_FAILED, "write", path, "the content is cut short");
    return length;
}

/* A rename would part the file from its other names, its extended attributes, or an owner that only root can give. */
static bool can_take_over(int draft, const char *target, const struct stat *old) {
    return old->st_nlink == 1 && listxattr(target, NULL, 0) <= 0 && fchown(draft, old->st_uid, old->st_gid) == 0 &&
           fchmod(draft, old->st_mode & 07777) == 0;
}

static bool write_over(int draft, const char *target) {
    int file = open(target, O_WRONLY | O_TRUNC | O_NONBLOCK | O_NOCTTY);
    return file >= 0 && lseek(draft, 0, SEEK_SET) == 0 && copy_bytes(draft, file) && close(file) == 0;
}

void files_write(char *path) {
    static char target[PATH_MAX], piece[FILE_PIECE_BYTES];
    struct stat old;
    signal(SIGXFSZ, SIG_IGN);
    follow_links(path, target);
    bool replaces = stat(target, &old) == 0;
    if (replaces && S_ISDIR(old.st_mode)) errno = EISDIR;
    if (replaces ? S_ISDIR(old.st_mode) || access(target, W_OK) < 0 : errno != ENOENT) refuse_to_place("write", path);
    if (replaces && !S_ISREG(old.st_mode)) refuse_because(REFUSAL_INVALID, "write", path, "it is not a regular file");

    size_t length = receive_piece(path, piece);
    atexit(discard_draft);
    int draft = replaces || make_parent(target) ? open_draft_beside(target, replaces) : -1;
    bool is_beside = draft >= 0;
    if (!is_beside && replaces && errno != ENOSPC && errno != EDQUOT) draft = open_draft_beside(ELSEWHERE, true);
    if (draft < 0) refuse_to_place("write", path);
    if (length == FILE_PIECE_BYTES) discard_draft_if_killed(path);
    for (;; length = receive_piece(path, piece)) {
        if (!write_all(draft, piece, length)) refuse("write", path);
        if (length < FILE_PIECE_BYTES) break;
    }

    bool suits = is_beside && (replaces ? can_take_over(draft, target, &old) : fchmod(draft, 0644) == 0);
    /* A file that is mounted cannot be renamed over either. */
    if (suits && rename(draft_path, target) == 0) {
        *draft_path = '\0';
    } else if (!replaces || !write_over(draft, target)) {
        refuse_to_place("write", path);
    }
    if (close(draft) < 0) refuse("write", path);
}
