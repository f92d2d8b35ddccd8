#include "container.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "boot.h"
#include "identity.h"
#include "phases.h"
#include "util.h"

enum { INERT = MS_NOSUID | MS_NODEV | MS_NOEXEC };

bool mount_at(const char *source, const char *target, const char *type, unsigned long flags, const char *options) {
    return make_directories(target) &&
           (mount(source, target, type, flags, options) == 0 || fail("mount %s at %s", source, target));
}

static const char FIRST_MOUNT_MAKES[] = "/disk/work/work";
static bool upper_is_new;

static bool mount_drive(const char *device) {
    /* Every clone would otherwise read the bitmaps a few seconds later. The option is as old as Linux 5.13. */
    return mount_at(device, "/disk", "ext4", MS_NOATIME, "noinit_itable,discard,no_prefetch_block_bitmaps") ||
           mount_at(device, "/disk", "ext4", MS_NOATIME, "noinit_itable,discard");
}

bool container_mount_disk(const char *device) {
    if (!(in_sandbox ? mount_at("/host/exclusive/root", "/disk", NULL, MS_BIND, NULL) : mount_drive(device)))
        return false;
    upper_is_new = access(FIRST_MOUNT_MAKES, F_OK) < 0;
    return make_directories("/disk/upper") && make_directories("/disk/work") && make_directories("/image") &&
           make_directories("/container") && phase_end(&phases, "mount the disk");
}

/* An overlay's root takes its owner and mode from the upper layer, so that must start as the image's. */
static bool copy_root_attributes(const char *top_tier) {
    struct stat root, upper;
    if (stat(top_tier, &root) < 0 || stat("/disk/upper", &upper) < 0) return fail("prepare the disk");
    return (root.st_uid == upper.st_uid && root.st_gid == upper.st_gid && root.st_mode == upper.st_mode) ||
           (chown("/disk/upper", root.st_uid, root.st_gid) == 0 && chmod("/disk/upper", root.st_mode & 07777) == 0) ||
           fail("prepare the disk");
}

enum { MAX_UPPER_TIERS = 9 };

/* The overlay's option that lists the tiers, top first. */
static char lower[16 * (MAX_UPPER_TIERS + 1)];

bool container_mount_image(struct reader *payload) {
    int upper_tiers = read_u8(payload);
    char second_drive = read_u8(payload), names[MAX_UPPER_TIERS + 1][sizeof "/dev/vda"];
    const char *tiers[MAX_UPPER_TIERS + 2] = {NULL};
    errno = EINVAL;
    if (upper_tiers > MAX_UPPER_TIERS) return fail("stack the image");
    for (int tier = 0; tier <= upper_tiers; tier++) {
        tiers[tier] = strcpy(names[tier], "/dev/vda");
        if (tier) names[tier][strlen("/dev/vd")] = second_drive + tier - 1;
    }
    return container_stack_image(tiers);
}

bool container_stack_image(const char *const *tiers) {
    char place[] = "/image-0", options[sizeof lower + 64];
    int upper_tiers = 0;
    while (upper_tiers < MAX_UPPER_TIERS && tiers[upper_tiers + 1]) upper_tiers++;
    strcpy(lower, "lowerdir=");
    for (int tier = upper_tiers; tier >= 0; tier--) {
        place[sizeof place - 2] = '0' + tier;
        const char *at = tier ? place : "/image";
        /* A sandbox has them mounted from the start. */
        if (!(in_sandbox || mount_at(tiers[tier], at, "squashfs", MS_RDONLY, NULL)) ||
            (tier == upper_tiers && upper_is_new && !copy_root_attributes(at)))
            return false;
        strcat(strcat(lower, at), tier ? ":" : "");
    }
    phase_end(&phases, "mount the image");
    strcat(strcpy(options, lower),
           in_sandbox ? ",upperdir=/disk/upper,userxattr" : ",upperdir=/disk/upper,workdir=/disk/work,redirect_dir=on");
    return (!in_sandbox || make_directories(FIRST_MOUNT_MAKES)) &&
           mount_at("overlay", CONTAINER_ROOT, "overlay", 0, options) && phase_end(&phases, "mount the overlay");
}

bool container_show_image(void) {
    return !strchr(lower, ':') || ((unshare(CLONE_NEWNS) == 0 || fail("look at the image")) &&
                                   mount_at("overlay", "/image", "overlay", MS_RDONLY, lower));
}

int container_detach(const char *path) {
    return syscall(SYS_open_tree, AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
}

bool container_attach(int detached, const char *target) {
    return syscall(SYS_move_mount, detached, "", AT_FDCWD, target, MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_SYMLINKS) ==
               0 ||
           fail("mount %s", target);
}

bool container_attach_file(int detached, const char *target) {
    if (access(target, F_OK) < 0) {
        unlink(target); /* a dangling link, as resolv.conf often is */
        if (mknod(target, S_IFREG | 0644, 0) < 0) return fail("create %s", target);
    }
    return container_attach(detached, target);
}

static bool create_devices(void) {
    static const struct {
        const char *path;
        unsigned major, minor;
    } nodes[] = {{"/dev/null", 1, 3},   {"/dev/zero", 1, 5},    {"/dev/full", 1, 7},
                 {"/dev/random", 1, 8}, {"/dev/urandom", 1, 9}, {"/dev/tty", 5, 0}};
    if (!mount_at("tmpfs", "/dev", "tmpfs", MS_NOSUID, "mode=755,size=64m")) return false;
    for (size_t i = 0; i < COUNT(nodes); i++) {
        if (mknod(nodes[i].path, S_IFCHR, makedev(nodes[i].major, nodes[i].minor)) < 0 ||
            chmod(nodes[i].path, 0666) < 0)
            return fail("create %s", nodes[i].path);
    }
    return true;
}

static bool mount_dev(bool privileged, int terminals) {
    static const char *links[][2] = {{"/proc/self/fd", "/dev/fd"},
                                     {"/proc/self/fd/0", "/dev/stdin"},
                                     {"/proc/self/fd/1", "/dev/stdout"},
                                     {"/proc/self/fd/2", "/dev/stderr"},
                                     {"pts/ptmx", "/dev/ptmx"}};
    if (!(privileged ? mount_at("devtmpfs", "/dev", "devtmpfs", MS_NOSUID, NULL) : create_devices())) return false;
    for (size_t i = 0; i < COUNT(links); i++) {
        if (symlink(links[i][0], links[i][1]) < 0 && errno != EEXIST) return fail("create %s", links[i][1]);
    }
    return make_directories("/dev/pts") && container_attach(terminals, "/dev/pts") &&
           mount_at("shm", "/dev/shm", "tmpfs", INERT, "mode=1777") &&
           mount_at("mqueue", "/dev/mqueue", "mqueue", INERT, NULL);
}

static bool protect_proc(void) {
    static const char *read_only[] = {"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus", "/proc/fs"};
    static const char *hidden[] = {"/proc/kcore", "/proc/keys", "/proc/timer_list"};
    for (size_t i = 0; i < COUNT(read_only); i++) {
        const char *path = read_only[i];
        if (mount(path, path, NULL, MS_BIND, NULL) < 0 && errno == ENOENT) continue;
        if (mount(NULL, path, NULL, MS_BIND | MS_REMOUNT | MS_RDONLY | INERT, NULL) < 0)
            return fail("protect %s", path);
    }
    for (size_t i = 0; i < COUNT(hidden); i++) {
        if (mount("/dev/null", hidden[i], NULL, MS_BIND, NULL) < 0 && errno != ENOENT)
            return fail("hide %s", hidden[i]);
    }
    return true;
}

static void detach_identity(int files[IDENTITY_FILES]) {
    for (int i = 0; i < IDENTITY_FILES; i++) files[i] = container_detach(identity_files[i].source);
}

static bool attach_identity(const int files[IDENTITY_FILES]) {
    if (!make_directories("/etc")) return false;
    for (int i = 0; i < IDENTITY_FILES; i++) {
        if (!container_attach_file(files[i], identity_files[i].target)) return false;
    }
    return true;
}

bool container_adopt(int pidfd) {
    int terminals = container_detach("/dev/pts"), files[IDENTITY_FILES];
    detach_identity(files);
    return (setns(pidfd, CLONE_NEWNS) == 0 || fail("enter the container")) && container_attach(terminals, "/dev/pts") &&
           attach_identity(files);
}

bool container_create(const char *root, bool privileged) {
    int terminals = container_detach("/dev/pts"), files[IDENTITY_FILES];
    detach_identity(files);

    /* The initramfs cannot be pivoted away from, so the new root is moved over it. */
    if (unshare(CLONE_NEWCGROUP) < 0 || chdir(root) < 0 || mount(".", "/", NULL, MS_MOVE, NULL) < 0 ||
        chroot(".") < 0 || chdir("/") < 0) {
        return fail("enter the image");
    }
    unsigned long sys_flags = INERT | (privileged ? 0 : MS_RDONLY);
    return mount_at("proc", "/proc", "proc", INERT, NULL) && mount_dev(privileged, terminals) &&
           mount_at("sysfs", "/sys", "sysfs", sys_flags, NULL) &&
           mount_at("cgroup2", "/sys/fs/cgroup", "cgroup2", sys_flags, NULL) && (privileged || protect_proc()) &&
           attach_identity(files);
}
