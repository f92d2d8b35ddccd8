#include "boot.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host_changes.h"
#include "util.h"

bool in_sandbox;

static void mount_kernel_file_systems(void) {
    static const struct {
        const char *type, *target, *options;
        bool comes_with_sandbox;
    } mounts[] = {
        {"proc", "/proc", NULL, true},
        {"sysfs", "/sys", NULL, true},
        {"cgroup2", "/sys/fs/cgroup", NULL, false},
        {"devtmpfs", "/dev", NULL, true},
        {"devpts", "/dev/pts", "ptmxmode=0666,mode=0620,gid=5", false},
        {"tmpfs", "/run", "mode=755", false},
    };
    for (size_t i = 0; i < COUNT(mounts); i++) {
        if (in_sandbox && mounts[i].comes_with_sandbox) continue;
        mkdir(mounts[i].target, 0755);
        if (mount(mounts[i].type, mounts[i].target, mounts[i].type, MS_NOSUID, mounts[i].options) < 0)
            die(mounts[i].target);
    }
}

static bool load_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    unlink(path);
    /* ENODEV: an accelerated variant that this processor cannot use. */
    int error = syscall(SYS_finit_module, file, "", 0) < 0 ? errno : 0;
    close(file);
    errno = error;
    return error == 0 || error == EEXIST || error == ENODEV;
}

static void load_module(const char *path) {
    if (!load_file(path)) die(path);
}

/* The kernel sizes these for a small machine, where they would run out long before the ulimits that a container is
 * told. */
static void raise_kernel_limits(void) {
    static const char *settings[][2] = {
        {"/proc/sys/fs/file-max", "9223372036854775807"},
        {"/proc/sys/fs/nr_open", "1073741816"},
        {"/proc/sys/fs/aio-max-nr", "1048576"},
        {"/proc/sys/fs/epoll/max_user_watches", "4194304"},
        {"/proc/sys/fs/inotify/max_user_instances", "8192"},
        {"/proc/sys/fs/inotify/max_user_watches", "1048576"},
        {"/proc/sys/kernel/pid_max", "4194304"},
        {"/proc/sys/kernel/threads-max", "2097152"},
        {"/proc/sys/vm/max_map_count", "1048576"},
    };
    /* A kernel that was built without one of them does without. */
    for (size_t i = 0; i < COUNT(settings); i++) write_file(settings[i][0], settings[i][1]);
}

void boot(void) {
    in_sandbox = getenv("ramet_sandbox");
    if (in_sandbox) {
        host_changes_init();
        dup2(STDOUT_FILENO, STDERR_FILENO);
    }
    umask(022);
    mount_kernel_file_systems();
    for_each_entry("/modules", "", load_module);
    raise_kernel_limits();
    /* As a container runtime sets them. */
    struct rlimit generous = {1024 * 1024, 1024 * 1024};
    if (setrlimit(RLIMIT_NOFILE, &generous) < 0 || setrlimit(RLIMIT_NPROC, &generous) < 0 ||
        (!in_sandbox && setrlimit(RLIMIT_SIGPENDING, &generous) < 0))
        die("raise the limits");
    /* An answer goes out before whatever the request has woken gets to run. */
    set_scheduler(SCHED_FIFO, 1);
}

static const char MODULE[] = "/module";
static int pieces = -1;

static bool store_piece(uint64_t offset, const struct reader *piece) {
    if (offset == 0) {
        close_descriptor(&pieces);
        if ((pieces = open(MODULE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) < 0)
            return fail("create %s", MODULE);
    }
    /* A short write sets no errno of its own. */
    errno = ENOSPC;
    return pwrite(pieces, piece->at, piece->left, offset) == (ssize_t)piece->left || fail("receive a kernel module");
}

/* A module may be larger than a frame, so it comes in pieces. */
bool boot_load_module(struct reader *payload) {
    uint64_t offset = read_u64(payload), size = read_u64(payload);
    bool stored = is_whole(payload) && store_piece(offset, payload);
    if (stored && offset + payload->left < size) return true;
    /* The kernel refuses a file that is open for writing. */
    close_descriptor(&pieces);
    if (stored) return load_file(MODULE) || fail("load a kernel module");
    /* The root is in memory, which every snapshot would carry. */
    unlink(MODULE);
    return false;
}
