/* The VMM's view of the file system. Each granted file has the path that it has outside. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "keeper.h"

/* The new root is built over a folder that every host has, and from which nothing is granted. */
static const char STAGE[] = "/proc";

/* From linux/mount.h, which clashes with sys/mount.h. */
enum { READ_ONLY = 1, NO_SETUID = 2, NO_DEVICES = 4, NO_EXECUTE = 8, RECURSIVE = 0x8000, MOUNT_SETATTR = 442 };
enum { OPEN_TREE = 428, MOVE_MOUNT = 429, AS_COPY = 1, FROM_DESCRIPTOR = 4 };

static void restrict_mount(const char *path, int flags, uint64_t restrictions) {
    uint64_t attributes[4] = {restrictions};
    if (syscall(MOUNT_SETATTR, AT_FDCWD, path, flags, attributes, sizeof attributes) < 0)
        die("restrict a mount, which needs Linux 5.12");
}

static void make_parents(char *path) {
    for (char *slash = path + sizeof STAGE; (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        if (mkdir(path, 0755) < 0 && errno != EEXIST) die(path);
        *slash = '/';
    }
}

static void stage(char target[PATH_MAX], const char *folder, const char *path) {
    errno = ENAMETOOLONG;
    if (snprintf(target, PATH_MAX, "%s%s/%s", STAGE, *path == '/' ? "" : folder, path) >= PATH_MAX) die(path);
    make_parents(target);
}

static void admit(const struct plan *plan, const char *folder, const struct grant *grant) {
    static const uint64_t restrictions[] = {
        [READ] = READ_ONLY | NO_SETUID | NO_DEVICES,
        [WRITE] = NO_SETUID | NO_DEVICES | NO_EXECUTE,
        [DEVICE] = READ_ONLY | NO_SETUID | NO_EXECUTE,
    };
    char target[PATH_MAX];
    struct stat source;
    if (stat(grant->path, &source) < 0) die(grant->path);
    stage(target, folder, grant->path);
    if (grant->access == DEVICE && plan->user) {
        /* The host's node may admit only root. */
        if (mknod(target, S_IFCHR | 0666, source.st_rdev) < 0) die(grant->path);
        return;
    }
    int made = S_ISDIR(source.st_mode) ? mkdir(target, 0755) : mknod(target, S_IFREG, 0);
    if ((made < 0 && errno != EEXIST) || mount(grant->path, target, NULL, MS_BIND | MS_REC, NULL) < 0) die(grant->path);
    restrict_mount(target, RECURSIVE, restrictions[grant->access]);
}

/* All that a sentry reads of /proc. */
static void admit_parts_of(int proc) {
    static const char *const parts[] = {"self/", "cpuinfo", "meminfo", "sys/vm/mmap_min_addr"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        char target[PATH_MAX];
        stage(target, "/proc", parts[i]);
        int part = syscall(OPEN_TREE, proc, parts[i], AS_COPY | O_CLOEXEC);
        if (part < 0 || (access(target, F_OK) < 0 && mknod(target, S_IFREG, 0) < 0) ||
            syscall(MOVE_MOUNT, part, "", AT_FDCWD, target, FROM_DESCRIPTOR) < 0)
            die("mount a part of /proc");
        restrict_mount(target, 0, READ_ONLY | NO_SETUID | NO_DEVICES | NO_EXECUTE);
        close(part);
    }
}

/* Those of its own PID namespace. The kernel refuses a new /proc where parts of the old are covered, as in a container.
 */
static void admit_own_processes(int outer_proc) {
    char target[PATH_MAX];
    stage(target, "", "/proc/");
    if (mount("proc", target, "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0) {
        if (errno != EPERM) die("mount /proc");
        admit_parts_of(outer_proc);
    }
    close(outer_proc);
}

void jail_enter(const struct plan *plan) {
    char folder[PATH_MAX], inside[PATH_MAX];
    if (!getcwd(folder, sizeof folder)) die("find the VM's folder");
    int outer_proc = plan->traces ? open("/proc", O_PATH | O_CLOEXEC) : -1;
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
        mount("jail", STAGE, "tmpfs", MS_NOSUID | MS_NOEXEC, "mode=755") < 0) {
        die("mount the VMM's root");
    }
    mode_t mask = umask(0);
    stage(inside, folder, "");
    for (int i = 0; i < plan->grant_count; i++) admit(plan, folder, &plan->grants[i]);
    if (plan->traces) admit_own_processes(outer_proc);
    for (const struct layered_disk *disk = plan->disks; disk < plan->disks + plan->disk_count; disk++) {
        stage(inside, folder, disk->count ? disk->files[0] : "rehearsal");
        disk_server_mount(disk, inside);
    }
    umask(mask);
    bool serves_disks = plan->disk_count && !plan->rehearsal;
    if (serves_disks) disk_server_listen();
    restrict_mount(STAGE, 0, READ_ONLY);
    if (chdir(STAGE) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 || chdir(folder) < 0)
        die("enter the VMM's root");
    if (serves_disks) disk_server_start(plan);
}
