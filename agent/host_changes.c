#include "host_changes.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../native/shared/pretence.h"
#include "util.h"

static const char SHARED_MOUNT[] = "/host/shared/";

static int reports = -1;

void host_changes_init(void) { reports = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0); }

static void act_out(enum report kind, const char *path) {
    struct timespec marked = {.tv_nsec = PRETENDED_NANOS}, unchanged = {.tv_nsec = UTIME_OMIT};
    if (kind == MADE_FILE) mknod(path, S_IFREG | PRETENDED_MODE, 0);
    if (kind == MADE_DIRECTORY) mkdir(path, PRETENDED_MODE);
    /* Also for a new name, which the sentry refuses to make once a program has looked it up. */
    utimensat(AT_FDCWD, path, (struct timespec[]){kind == ATTRIBUTES_CHANGED ? marked : unchanged, marked},
              AT_SYMLINK_NOFOLLOW);
}

static _Noreturn void follow(void) {
    keep_descriptors(reports, -1);
    FILE *in = fdopen(reports, "r");
    char *report = NULL;
    /* A link that leads out of the new root would lead to files that take the marks at face value. */
    if (!in || chroot(SHARED_MOUNT) < 0 || chdir("/") < 0) _exit(1);
    for (size_t size = 0; getdelim(&report, &size, '\0', in) > 0;) {
        if (*report) act_out(*report, report + 1);
    }
    _exit(0);
}

bool host_changes_follow(const char *source) {
    if (reports < 0 || strncmp(source, SHARED_MOUNT, strlen(SHARED_MOUNT)) != 0) return true;
    pid_t pid = fork();
    if (pid == 0) follow();
    close_descriptor(&reports);
    return pid > 0 || fail("start a shared folder's helper");
}
