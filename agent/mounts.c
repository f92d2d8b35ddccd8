#include "mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "account.h"
#include "container.h"
#include "disk.h"
#include "later.h"
#include "share.h"
#include "spawn.h"
#include "tar.h"
#include "util.h"

static struct {
    uint32_t id;
    unsigned flags;
    char *type, *source, *options, *target, *user;
    char path[32];
} plan;

static bool any_shared;

bool mounts_need_the_agent(void) { return any_shared; }

static bool copy_tree(const char *from, int to) {
    int ends[2], status;
    pid_t packer = pipe(ends) < 0 ? -1 : fork();
    if (packer == 0) {
        close(ends[0]);
        _exit(chdir(from) < 0 || !tar_pack(".", fdopen(ends[1], "w")));
    }
    close(ends[1]);
    return packer > 0 && fchdir(to) == 0 && tar_unpack(fdopen(ends[0], "r"), ".", TAR_INTO, NULL) &&
           ((waitpid(packer, &status, 0) > 0 && status == 0) || fail("read %s", from));
}

/* A new named volume starts as what the image has at its place, or else as the user's own empty folder. */
static bool fill_volume(int disk, int volume) {
    static struct account account;
    struct stat image = {.st_mode = 0755};
    if (plan.flags & MOUNT_READ_ONLY || faccessat(disk, "fresh", F_OK, 0) < 0) return true;
    if (stat(plan.target, &image) == 0) {
        if (S_ISDIR(image.st_mode) && !copy_tree(plan.target, volume)) return false;
    } else if (account_resolve(plan.user, &account)) {
        image.st_uid = account.uid;
        image.st_gid = account.gid;
    }
    return (fchownat(volume, ".", image.st_uid, image.st_gid, 0) == 0 &&
            fchmodat(volume, ".", image.st_mode & 07777, 0) == 0 && syncfs(disk) == 0 &&
            unlinkat(disk, "fresh", 0) == 0) ||
           fail("fill the volume");
}

static bool make_place(char *target, bool is_file) {
    if (!is_file) return make_directories(target);
    if (access(target, F_OK) == 0) return true;
    return make_parent(target) && (mknod(target, S_IFREG | 0644, 0) == 0 || fail("create %s", target));
}

static bool attach(struct reader *unused UNUSED) {
    char source[sizeof plan.path + 8];
    unsigned long flags = (plan.flags & MOUNT_READ_ONLY ? MS_RDONLY : 0) | (plan.flags & MOUNT_SETUID ? 0 : MS_NOSUID) |
                          (plan.flags & MOUNT_DEVICES ? 0 : MS_NODEV);
    if (*plan.type && mount(plan.source, plan.path, plan.type, flags, plan.options) < 0)
        return fail("mount the %s file system for %s", plan.type, plan.target);
    bool named = plan.flags & MOUNT_NAMED_VOLUME;
    snprintf(source, sizeof source, named ? "%s/data" : "%s", plan.path);
    int disk = named ? open(plan.path, O_DIRECTORY) : -1, detached = container_detach(source);
    if (detached < 0 || setns(spawn_container(), CLONE_NEWNS) < 0)
        return fail("bring %s into the container", plan.target);
    return (!named || fill_volume(disk, detached)) && make_place(plan.target, plan.flags & MOUNT_FILE) &&
           container_attach(detached, plan.target) &&
           (mount(NULL, plan.target, NULL, MS_BIND | MS_REMOUNT | flags, NULL) == 0 ||
            fail("restrict %s", plan.target));
}

bool mounts_add(struct reader *payload) {
    plan.id = read_u32(payload);
    plan.flags = read_u8(payload);
    plan.type = read_text(payload); /* empty for FUSE */
    plan.source = read_text(payload);
    plan.options = read_text(payload);
    plan.target = read_text(payload);
    plan.user = read_text(payload);
    if (!is_whole(payload)) return false;
    snprintf(plan.path, sizeof plan.path, "/run/mounts/%u", plan.id);
    bool is_disk = strncmp(plan.source, "/dev/", 5) == 0;
    any_shared |= !is_disk;
    if (is_disk && !(plan.flags & MOUNT_READ_ONLY)) disk_add(plan.id);
    return make_place(plan.path, plan.flags & MOUNT_FILE) &&
           (*plan.type || share_mount(plan.id, plan.path, plan.flags)) && later(attach, NULL);
}

bool mounts_expose(struct reader *payload) {
    char *source = read_text(payload), *target = read_text(payload);
    unsigned long flags = MS_BIND | MS_REMOUNT | MS_NOSUID | (read_u8(payload) ? 0 : MS_RDONLY);
    struct stat wanted, found;
    errno = EINVAL;
    int detached = payload->bad || *target != '/' || stat(source, &wanted) < 0 ? -1 : container_detach(source);
    if (detached < 0 || setns(spawn_container(), CLONE_NEWNS) < 0) return fail("bring %s into the container", source);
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
