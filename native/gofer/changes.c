/* Watches the host's directories that the sentry holds, as it does each one that a program in it watches. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

#include "../shared/pretence.h"
#include "lisafs.h"

enum { CAME = IN_CREATE | IN_MOVED_TO, WENT = IN_DELETE | IN_MOVED_FROM };
enum { PAUSE_MILLIS = 10, OWN_MILLIS = 100, OWN_NAMES = 4096 };

static int inotify = -1, agent = -1;

/* Names that the guest has just made or removed. Its watchers have heard of those, and of the writes that follow. */
static struct {
    uint64_t hash;
    int64_t since;
} own[OWN_NAMES];

static int64_t now_millis(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static uint64_t hash_of(int watch, const char *name) {
    uint64_t hash = watch;
    while (*name) hash = hash * 1099511628211 + *name++;
    return hash;
}

void changes_expect(const struct handle *folder, const char *name) {
    uint64_t hash = hash_of(folder->watch, name);
    own[hash % OWN_NAMES].hash = hash;
    own[hash % OWN_NAMES].since = now_millis();
}

static bool is_own(int watch, const char *name) {
    uint64_t hash = hash_of(watch, name);
    return own[hash % OWN_NAMES].hash == hash && now_millis() - own[hash % OWN_NAMES].since < OWN_MILLIS;
}

static size_t path_of(int file, char path[PATH_MAX]) {
    ssize_t length = readlinkat(AT_FDCWD, name_of(file).path, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return strlen(path);
}

static void add_report(FILE *reports, const struct handle *place, const struct inotify_event *event, const char *name) {
    char root[PATH_MAX], path[PATH_MAX];
    size_t length = path_of(place->export->tree.root, root);
    if (path_of(place->file, path) < length || strncmp(root, path, length) != 0) return;
    enum report kind = event->mask & CAME        ? (event->mask & IN_ISDIR ? MADE_DIRECTORY : MADE_FILE)
                       : event->mask & IN_ATTRIB ? ATTRIBUTES_CHANGED
                                                 : WRITTEN;
    if (event->mask & WENT) name = "";
    fprintf(reports, "%c%s%s%s%s%c", kind, place->export->name, path + length, *name ? "/" : "", name, '\0');
}

static void *report_changes(void *unused) {
    static _Alignas(struct inotify_event) char events[16 * 1024];
    static char gathered[1 << 20];
    for (ssize_t length; (length = read(inotify, events, sizeof events)) > 0;) {
        /* The agent may be slow to read, and needs the gofer to get on. So they are written outside the lock. */
        FILE *reports = fmemopen(gathered, sizeof gathered, "w");
        if (!reports) die("allocate");
        let_others_in(false);
        for (struct inotify_event *event = (void *)events; (char *)event < events + length;
             event = (void *)(event + 1) + event->len) {
            const char *name = event->len ? event->name : "";
            if (!(event->mask & IN_ALL_EVENTS) || is_own(event->wd, name)) continue;
            const struct handle *place;
            for (size_t from = 0; (place = handle_watched_by(event->wd, &from));)
                add_report(reports, place, event, name);
        }
        let_others_in(true);
        long count = ftell(reports);
        fclose(reports);
        if (count > 0 && write(agent, gathered, count) < 0) break;
        /* Meanwhile the kernel merges repeated writes to a file. */
        usleep(PAUSE_MILLIS * 1000);
    }
    return unused;
}

void changes_report_to(int socket) { agent = socket; }

int changes_watch(int file) {
    /* A user may have only 128 instances, so most sandboxes make none. */
    if (inotify < 0 && agent >= 0 && (inotify = inotify_init1(0)) >= 0) start_thread(report_changes, NULL);
    int watch = inotify_add_watch(inotify, name_of(file).path, CAME | WENT | IN_MODIFY | IN_ATTRIB | IN_EXCL_UNLINK);
    return watch < 0 ? 0 : watch;
}

void changes_unwatch(int watch) {
    if (!handle_watched_by(watch, &(size_t){0})) inotify_rm_watch(inotify, watch);
}
