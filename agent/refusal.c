#include "refusal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum refusal kind_of(int error) {
    switch (error) {
    case ENOENT:
    case ENOTDIR:
        return REFUSAL_NOT_FOUND;
    case EEXIST:
    case ENOTEMPTY:
    case EBUSY:
    case ETXTBSY:
        return REFUSAL_CONFLICT;
    case EINVAL:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
        return REFUSAL_INVALID;
    case EACCES:
    case EPERM:
    case EROFS:
        return REFUSAL_FORBIDDEN;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
        return REFUSAL_EXHAUSTED;
    default:
        return REFUSAL_FAILED;
    }
}

void refuse_because(enum refusal kind, const char *action, const char *path, const char *reason) {
    dprintf(STDERR_FILENO, "cannot %s %.1000s: %s\n", action, path, reason);
    exit(kind);
}

void refuse(const char *action, const char *path) { refuse_because(kind_of(errno), action, path, strerror(errno)); }

void refuse_to_place(const char *action, const char *path) {
    if (errno == ENOTDIR) refuse_because(REFUSAL_CONFLICT, action, path, "a file is in the way");
    if (errno == EISDIR) refuse_because(REFUSAL_CONFLICT, action, path, "a directory is in the way");
    refuse(action, path);
}
