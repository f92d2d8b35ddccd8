#include "survey.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "account.h"
#include "container.h"
#include "reaper.h"
#include "util.h"

static const char UPPER[] = "/disk/upper";

static bool exists(const char *root, const char *path, const char *name) {
    char full[2 * PATH_MAX];
    snprintf(full, sizeof full, "%s%s%s%s", root, path, *name ? "/" : "", name);
    return lstat(full, &(struct stat){0}) == 0;
}

/* Comparing the two listings also finds what went with a folder that was replaced, which leaves no whiteouts. */
static void list_deleted(const char *path) {
    char full[2 * PATH_MAX];
    snprintf(full, sizeof full, "/image%s", path);
    DIR *folder = opendir(full);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (!exists(CONTAINER_ROOT, path, entry->d_name)) printf("D%s/%s%c", path, entry->d_name, 0);
    }
    if (folder) closedir(folder);
}

static int list_change(const char *upper, const struct stat *file, int type UNUSED, struct FTW *at UNUSED) {
    const char *path = upper + strlen(UPPER);
    if (*path && exists(CONTAINER_ROOT, path, "")) printf("%c%s%c", exists("/image", path, "") ? 'C' : 'A', path, 0);
    if (S_ISDIR(file->st_mode)) list_deleted(path);
    return 0;
}

bool survey_changes(void) {
    if (!container_show_image()) return false;
    return (nftw(UPPER, list_change, 32, FTW_PHYS) == 0 && fflush(stdout) == 0) || fail("list the changes");
}

static void list_process(const char *path) {
    static char status[1024], arguments[4096];
    pid_t pid = atoi(strrchr(path, '/') + 1);
    if (pid <= 0) return;
    read_process_file(pid, "status", status, sizeof status);
    const char *ids = strstr(status, "\nUid:");
    unsigned real, effective;
    if (!ids || sscanf(ids, "\nUid: %u %u", &real, &effective) < 2) return;
    read_process_file(pid, "stat", status, sizeof status);
    /* This very process has that name too, since a reaper forked it. */
    if (strstr(status, "(" REAPER_NAME ")")) return;
    read_process_file(pid, "cmdline", arguments, sizeof arguments);
    for (size_t i = 0; i < sizeof arguments - 1; i++) arguments[i] = arguments[i] ?: ' ';
    size_t length = strlen(arguments);
    while (length > 0 && arguments[length - 1] == ' ') length--;
    printf("%s%c%s%c%.*s%c", account_user_name(effective), 0, status, 0, (int)length, arguments, 0);
}

bool survey_processes(void) {
    char uptime[64];
    read_file_at(AT_FDCWD, "/proc/uptime", uptime, sizeof uptime);
    printf("%s%c", uptime, 0);
    for_each_entry("/proc", "", list_process);
    return fflush(stdout) == 0 || fail("list the processes");
}
