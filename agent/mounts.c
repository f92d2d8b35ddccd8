#include "mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "container.h"
#include "disk.h"
#include "host_changes.h"
#include "later.h"
#include "share.h"
#include "spawn.h"
#include "util.h"
#include "volume.h"

/* The request that is being carried out. */
static struct mount_plan wanted_mount;

static bool any_shared;

enum { MAX_MOUNTS = 32 };

/* A pool mounts its volumes ahead. The run asks for them again, perhaps in another container. */
static pid_t mounted_for[MAX_MOUNTS];

bool mounts_need_the_agent(void) { return any_shared; }

static bool make_place(char *target, bool is_file) {
    if (!is_file) return make_directories(target);
    if (access(target, F_OK) == 0) return true;
    return make_parent(target) && (mknod(target, S_IFREG | 0644, 0) == 0 || fail("create %s", target));
}

bool mount_make_place(struct mount_plan *plan) { return make_place(plan->path, plan->flags & MOUNT_FILE); }

/* A link in the volume may not lead out of it. */
static int detach_subpath(struct mount_plan *plan, int volume) {
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_BENEATH};
    int found = syscall(SYS_openat2, volume, plan->subpath, &how, sizeof how);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", found);
    struct stat file;
    if (fstat(found, &file) == 0 && !S_ISDIR(file.st_mode)) plan->flags |= MOUNT_FILE;
    return found < 0 ? (errno = ENOENT, -1) : container_detach(path);
}

/* A sandbox has its shares already, at a place of the guest's own. */
static bool is_bound(const struct mount_plan *plan) { return strcmp(plan->type, "bind") == 0; }

static unsigned long restrictions(const struct mount_plan *plan) {
    return (plan->flags & MOUNT_READ_ONLY ? MS_RDONLY : 0) | (plan->flags & MOUNT_SETUID ? 0 : MS_NOSUID) |
           (plan->flags & MOUNT_DEVICES ? 0 : MS_NODEV) | (plan->no_exec ? MS_NOEXEC : 0);
}

bool mount_detach(struct mount_plan *plan) {
    char source[sizeof plan->path + 8];
    if (*plan->type && !plan->is_in_guest &&
        mount(plan->source, plan->path, plan->type, is_bound(plan) ? MS_BIND : restrictions(plan), plan->options) < 0)
        return fail("mount the %s file system for %s", plan->type, plan->target);
    bool is_volume = plan->flags & MOUNT_VOLUME;
    snprintf(source, sizeof source, is_volume ? "%s/data" : "%s", plan->path);
    plan->disk = is_volume ? open(plan->path, O_DIRECTORY | O_CLOEXEC) : -1;
    plan->detached = container_detach(source);
    if (*plan->subpath && (plan->detached = detach_subpath(plan, open(source, O_DIRECTORY | O_CLOEXEC))) < 0)
        return fail("find %s in the volume for %s", plan->subpath, plan->target);
    return plan->detached >= 0 || fail("bring %s into the container", plan->target);
}

bool mount_attach(struct mount_plan *plan) {
    return (!(plan->flags & MOUNT_VOLUME) || *plan->subpath ||
            volume_fill(plan->disk, plan->detached, plan->target, plan->user, plan->flags)) &&
           make_place(plan->target, plan->flags & MOUNT_FILE) && container_attach(plan->detached, plan->target) &&
           (mount(NULL, plan->target, NULL, MS_BIND | MS_REMOUNT | restrictions(plan), NULL) == 0 ||
            fail("restrict %s", plan->target));
}

bool mount_seal_root(const char *working_directory) {
    return make_directories(working_directory) &&
           (mount(NULL, "/", NULL, MS_BIND | MS_REMOUNT | MS_RDONLY, NULL) == 0 || fail("make the root read-only"));
}

static bool attach(struct reader *unused UNUSED) {
    return mount_detach(&wanted_mount) && spawn_enter_container(CLONE_NEWNS) && mount_attach(&wanted_mount);
}

static bool seal_root(struct reader *unused UNUSED) {
    return spawn_enter_container(CLONE_NEWNS) && mount_seal_root(wanted_mount.target);
}

bool mount_read(struct reader *payload, struct mount_plan *plan) {
    plan->id = read_u32(payload);
    plan->flags = read_u8(payload);
    plan->type = read_text(payload); /* empty for FUSE */
    plan->source = read_text(payload);
    plan->options = read_text(payload);
    plan->target = read_text(payload);
    plan->user = read_text(payload);
    plan->no_exec = payload->left && read_u8(payload);
    plan->subpath = payload->left ? read_text(payload) : "";
    plan->is_in_guest = false;
    snprintf(plan->path, sizeof plan->path, "/run/mounts/%u", plan->id);
    return is_whole(payload);
}

bool mounts_add(struct reader *payload) {
    struct mount_plan *plan = &wanted_mount;
    if (!mount_read(payload, plan)) return false;
    if (plan->flags & MOUNT_SEAL_ROOT) return later(seal_root, NULL);
    bool is_disk = strncmp(plan->source, "/dev/", 5) == 0;
    any_shared |= !is_disk && !is_bound(plan) && strcmp(plan->type, "tmpfs") != 0;
    if (plan->flags & MOUNT_VOLUME && plan->id < MAX_MOUNTS) {
        if (mounted_for[plan->id] == spawn_first_process()) return true;
        plan->is_in_guest = mounted_for[plan->id] != 0;
        mounted_for[plan->id] = spawn_first_process();
    }
    if (is_disk && !plan->is_in_guest && !(plan->flags & MOUNT_READ_ONLY)) disk_add(plan->id);
    return mount_make_place(plan) && host_changes_follow(plan->source) &&
           (*plan->type || share_mount(plan->id, plan->path, plan->flags)) && later(attach, NULL);
}

bool mounts_expose(struct reader *payload) {
    char *source = read_text(payload), *target = read_text(payload);
    unsigned long flags = MS_BIND | MS_REMOUNT | MS_NOSUID | (read_u8(payload) ? 0 : MS_RDONLY);
    struct stat wanted, found;
    errno = EINVAL;
    int detached = payload->bad || *target != '/' || stat(source, &wanted) < 0 ? -1 : container_detach(source);
    if (detached < 0 || !spawn_enter_container(CLONE_NEWNS)) return fail("bring %s into the container", source);
    if (S_ISCHR(wanted.st_mode) || S_ISBLK(wanted.st_mode)) {
        /* The container has one tenant, whichever of its users that is. */
        unlink(target);
        return (make_parent(target) && mknod(target, wanted.st_mode, wanted.st_rdev) == 0 &&
                chmod(target, 0666) == 0) ||
               fail("create %s", target);
    }
    if (stat(target, &found) == 0 && found.st_dev == wanted.st_dev && found.st_ino == wanted.st_ino) return true;
    return make_place(target, !S_ISDIR(wanted.st_mode)) && container_attach(detached, target) &&
           (mount(NULL, target, NULL, flags, NULL) == 0 || fail("restrict %s", target));
}
