#include "identity.h"

#include <fcntl.h>
#include <linux/random.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <time.h>
#include <unistd.h>

#include "phases.h"
#include "util.h"

enum { SEED_BYTES = 64, BOOT_ID = IDENTITY_FILES - 1 };

/* In the order that the host sends their content. */
const struct identity_file identity_files[IDENTITY_FILES] = {
    {"/run/hostname", "/etc/hostname"},
    {"/run/hosts", "/etc/hosts"},
    {"/run/resolv.conf", "/etc/resolv.conf"},
    {"/run/machine-id", "/etc/machine-id"},
    {"/run/boot_id", "/proc/sys/kernel/random/boot_id"},
};

/* Opened ahead, since every kernel path that a clone takes before it thaws delays it. */
static int files[IDENTITY_FILES];
static int generator;

void identity_init(void) {
    if ((generator = open("/dev/urandom", O_WRONLY | O_CLOEXEC)) < 0) die("open /dev/urandom");
    for (int i = 0; i < IDENTITY_FILES; i++) {
        if ((files[i] = open(identity_files[i].source, O_WRONLY | O_CREAT | O_CLOEXEC, 0644)) < 0)
            die(identity_files[i].source);
    }
    /* The kernel's boot id cannot be written. */
    if (mount(identity_files[BOOT_ID].source, identity_files[BOOT_ID].target, NULL, MS_BIND, NULL) < 0)
        die("cover the boot id");
}

bool identity_set_clock(struct reader *payload) {
    uint64_t nanoseconds = read_u64(payload);
    if (!is_whole(payload)) return false;
    struct timespec now = {.tv_sec = nanoseconds / 1000000000, .tv_nsec = nanoseconds % 1000000000};
    return clock_settime(CLOCK_REALTIME, &now) == 0 || fail("set the clock");
}

static bool reseed(const void *seed) {
    struct {
        int entropy_bits, size;
        uint8_t bytes[SEED_BYTES];
    } pool = {SEED_BYTES * 8, SEED_BYTES, {0}};
    memcpy(pool.bytes, seed, SEED_BYTES);
    /* Adding entropy alone would leave the generator on its old key for up to a minute. */
    return (ioctl(generator, RNDADDENTROPY, &pool) == 0 && ioctl(generator, RNDRESEEDCRNG, 0) == 0) ||
           fail("reseed the kernel's generator");
}

static bool rewrite(int index, const char *content) {
    off_t length = strlen(content);
    return (pwrite(files[index], content, length, 0) == length &&
            (lseek(files[index], 0, SEEK_END) == length || ftruncate(files[index], length) == 0)) ||
           fail("write %s", identity_files[index].target);
}

bool identity_apply(struct reader *payload) {
    if (!identity_set_clock(payload)) return false;
    const void *seed = read_bytes(payload, SEED_BYTES);
    const char *hostname = read_text(payload), *contents[IDENTITY_FILES];
    for (int i = 0; i < IDENTITY_FILES; i++) contents[i] = read_text(payload);
    if (!is_whole(payload)) return false;
    phase_end(&phases, "set the clock");
    if (!reseed(seed)) return false;
    phase_end(&phases, "reseed");
    if (sethostname(hostname, strlen(hostname)) < 0) return fail("set the host name");
    for (int i = 0; i < IDENTITY_FILES; i++) {
        if (!rewrite(i, contents[i])) return false;
    }
    return phase_end(&phases, "set the names and ids");
}
