#include "boot.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util.h"

static void mount_kernel_file_systems(void) {
    static const struct {
        const char *type, *target, *options;
    } mounts[] = {
        {"proc", "/proc", NULL},
        {"sysfs", "/sys", NULL},
        {"cgroup2", "/sys/fs/cgroup", NULL},
        {"devtmpfs", "/dev", NULL},
        {"devpts", "/dev/pts", "ptmxmode=0666,mode=0620,gid=5"},
        {"tmpfs", "/run", "mode=755"},
    };
    for (size_t i = 0; i < COUNT(mounts); i++) {
        mkdir(mounts[i].target, 0755);
        if (mount(mounts[i].type, mounts[i].target, mounts[i].type, MS_NOSUID, mounts[i].options) < 0)
            die(mounts[i].target);
    }
}

static void load_module(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    /* ENODEV: an accelerated variant that this processor cannot use. */
    if (syscall(SYS_finit_module, file, "", 0) < 0 && errno != EEXIST && errno != ENODEV) die(path);
    close(file);
    unlink(path);
}

void boot(void) {
    umask(022);
    mount_kernel_file_systems();
    for_each_entry("/modules", "", load_module);
    /* The kernel sizes these for a small machine; a container expects a runtime's. */
    struct rlimit generous = {1024 * 1024, 1024 * 1024};
    if (setrlimit(RLIMIT_NOFILE, &generous) < 0 || setrlimit(RLIMIT_NPROC, &generous) < 0) die("raise the limits");
    /* An answer goes out before whatever the request has woken gets to run. musl's wrapper does nothing. */
    syscall(SYS_sched_setscheduler, 0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){.sched_priority = 1});
}

bool boot_load_module(struct reader *payload) {
    return syscall(SYS_init_module, payload->at, payload->left, "") == 0 || errno == EEXIST || errno == ENODEV ||
           fail("load a kernel module");
}
