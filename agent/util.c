#include "util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static char failure[1024];

void die(const char *step) {
    dprintf(STDERR_FILENO, "ramet-agent: %s: %s\n", step, strerror(errno));
    _exit(1);
}

bool fail(const char *format, ...) {
    int error = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure, sizeof failure - 128, format, arguments);
    va_end(arguments);
    if (error) snprintf(failure + strlen(failure), 128, ": %s", strerror(error));
    errno = error;
    return false;
}

const char *last_failure(void) { return failure; }

bool write_file(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && write(file, text, strlen(text)) >= 0;
    if (!written) fail("write %s", path);
    close_descriptor(&file);
    return written;
}

bool write_all(int file, const char *bytes, size_t count) {
    for (ssize_t written; count > 0; count -= written, bytes += written) {
        if ((written = write(file, bytes, count)) < 0) return false;
    }
    return true;
}

bool copy_bytes(int from, int to) {
    static char bytes[64 * 1024];
    ssize_t count;
    while ((count = read(from, bytes, sizeof bytes)) > 0 && write_all(to, bytes, count)) continue;
    return count == 0;
}

/* Leaves errno as it is. */
static bool exists(const char *path) {
    int error = errno;
    bool found = access(path, F_OK) == 0;
    errno = error;
    return found;
}

bool make_directories(const char *path) {
    char prefix[PATH_MAX];
    for (size_t length = 1; length <= strlen(path) && length < sizeof prefix; length++) {
        if (path[length] != '/' && path[length] != '\0') continue;
        memcpy(prefix, path, length);
        prefix[length] = '\0';
        if (mkdir(prefix, 0755) < 0 && errno != EEXIST && !(errno == EROFS && exists(prefix)))
            return fail("create %s", prefix);
    }
    return true;
}

bool make_parent(char *path) {
    char *slash = strrchr(path, '/');
    if (!slash || slash == path) return true;
    *slash = '\0';
    bool made = access(path, F_OK) == 0 || make_directories(path);
    *slash = '/';
    return made;
}

int for_each_entry(const char *folder, const char *prefix, void (*use)(const char *path)) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort), used = 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (name[0] != '.' && strncmp(name, prefix, strlen(prefix)) == 0) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s", folder, name);
            use(path);
            used++;
        }
        free(entries[i]);
    }
    free(entries);
    return used;
}

static struct {
    pid_t pid;
    bool (*use)(pid_t pid, const char *path);
    bool succeeded;
    int pidfd;
} visit;

static void visit_descriptor(const char *path) { visit.succeeded &= visit.use(visit.pid, path); }

bool for_each_descriptor(pid_t pid, bool (*use)(pid_t pid, const char *path)) {
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/fd", pid);
    visit = (typeof(visit)){pid, use, true, -1};
    for_each_entry(folder, "", visit_descriptor);
    close_descriptor(&visit.pidfd);
    return visit.succeeded;
}

int copy_descriptor(const char *path) {
    if (visit.pidfd < 0 && (visit.pidfd = syscall(SYS_pidfd_open, visit.pid, 0)) < 0) return -1;
    return syscall(SYS_pidfd_getfd, visit.pidfd, atoi(strrchr(path, '/') + 1), 0);
}

long number_after(const char *text, const char *name) {
    const char *line = strstr(text, name);
    return line ? atol(line + strlen(name)) : 0;
}

void close_descriptor(int *descriptor) {
    if (*descriptor >= 0) close(*descriptor);
    *descriptor = -1;
}

void read_file_at(int folder, const char *path, char *text, size_t size) {
    memset(text, 0, size);
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && read(file, text, size - 1) < 0) *text = '\0';
    close_descriptor(&file);
}

void read_process_file(pid_t pid, const char *name, char *text, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    read_file_at(AT_FDCWD, path, text, size);
}

/* musl's sched_setscheduler does nothing. */
void set_scheduler(int policy, int priority) {
    syscall(SYS_sched_setscheduler, 0, policy | SCHED_RESET_ON_FORK, &(struct sched_param){.sched_priority = priority});
}

void keep_descriptors(int first, int second) {
    int kept[] = {first < second ? first : second, first < second ? second : first}, from = STDERR_FILENO + 1;
    for (size_t i = 0; i < COUNT(kept); i++) {
        if (kept[i] > from) syscall(SYS_close_range, from, kept[i] - 1, 0);
        if (kept[i] >= from) from = kept[i] + 1;
    }
    syscall(SYS_close_range, from, ~0u, 0);
}

static size_t argument_bytes;

/* The first variable follows the arguments, until a command's take their place. */
static __attribute__((constructor)) void measure_arguments(void) {
    if (environ[0] > program_invocation_name) argument_bytes = environ[0] - program_invocation_name - 1;
}

void rename_process(const char *name) {
    prctl(PR_SET_NAME, name);
    strncpy(program_invocation_name, name, argument_bytes);
}
