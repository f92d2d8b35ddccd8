#include "identity.h"

#include <fcntl.h>
#include <linux/random.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <time.h>
#include <unistd.h>

#include "boot.h"
#include "own_lines.h"
#include "phases.h"
#include "util.h"

enum { SEED_BYTES = 64, HOSTS = 1, BOOT_ID = IDENTITY_FILES - 1 };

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
/* What the host last sent for each. */
static char *given[IDENTITY_FILES];

void identity_init(void) {
    if ((generator = open("/dev/urandom", O_WRONLY | O_CLOEXEC)) < 0) die("open /dev/urandom");
    for (int i = 0; i < IDENTITY_FILES; i++) {
        if ((files[i] = open(identity_files[i].source, O_RDWR | O_CREAT | O_CLOEXEC, 0644)) < 0)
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
    /* A sandbox has the host's clock, and draws on the host's generator. */
    return in_sandbox || clock_settime(CLOCK_REALTIME, &now) == 0 || fail("set the clock");
}

bool identity_reseed(const void *seed) {
    struct {
        int entropy_bits, size;
        uint8_t bytes[SEED_BYTES];
    } pool = {SEED_BYTES * 8, SEED_BYTES, {0}};
    memcpy(pool.bytes, seed, SEED_BYTES);
    /* Adding entropy alone would leave the generator on its old key for up to a minute. */
    return (ioctl(generator, RNDADDENTROPY, &pool) == 0 && ioctl(generator, RNDRESEEDCRNG, 0) == 0) ||
           fail("reseed the kernel's generator");
}

static bool overwrite(int index, const char *content, off_t length) {
    return (pwrite(files[index], content, length, 0) == length &&
            (lseek(files[index], 0, SEEK_END) == length || ftruncate(files[index], length) == 0)) ||
           fail("write %s", identity_files[index].target);
}

static bool is_as_given(int index) {
    char found[1024];
    size_t length = strlen(given[index]);
    return length < sizeof found && pread(files[index], found, length + 1, 0) == (ssize_t)length &&
           memcmp(found, given[index], length) == 0;
}

static bool merge(int index, const char *content) {
    char *merged = NULL;
    size_t length = 0;
    FILE *in = fopen(identity_files[index].source, "re"), *out = open_memstream(&merged, &length);
    /* Many programs fail if the host's own name does not resolve. */
    if (in && out) own_lines_replace(in, out, given[index], content, index == HOSTS);
    bool whole = in && out && feof(in) && fflush(out) == 0 && !ferror(out);
    if (!whole) fail("read %s", identity_files[index].target);
    if (in) fclose(in);
    if (out) fclose(out);
    whole = whole && overwrite(index, merged, length);
    free(merged);
    return whole;
}

static bool rewrite(int index, const char *content) {
    if (given[index] && strcmp(given[index], content) == 0) return true;
    bool untouched = !given[index] || index == BOOT_ID || is_as_given(index);
    if (!(untouched ? overwrite(index, content, strlen(content)) : merge(index, content))) return false;
    /* Mostly as long as the last, and then no clone needs the allocator. */
    if (!given[index] || strlen(given[index]) < strlen(content)) {
        free(given[index]);
        if (!(given[index] = malloc(strlen(content) + 1))) die("allocate");
    }
    strcpy(given[index], content);
    return true;
}

bool identity_apply(struct reader *payload) {
    if (!identity_set_clock(payload)) return false;
    const void *seed = read_bytes(payload, SEED_BYTES);
    const char *hostname = read_text(payload), *contents[IDENTITY_FILES];
    for (int i = 0; i < IDENTITY_FILES; i++) contents[i] = read_text(payload);
    if (!is_whole(payload)) return false;
    phase_end(&phases, "set the clock");
    if (!in_sandbox && !identity_reseed(seed)) return false;
    phase_end(&phases, "reseed");
    if (sethostname(hostname, strlen(hostname)) < 0) return fail("set the host name");
    for (int i = 0; i < IDENTITY_FILES; i++) {
        if (!rewrite(i, contents[i])) return false;
    }
    return phase_end(&phases, "set the names and ids");
}
