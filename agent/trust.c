#include "trust.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "container.h"
#include "key_store.h"
#include "later.h"
#include "spawn.h"
#include "util.h"

/* Under /dev nothing needs a place in the image, so neither "diff" nor "commit" finds any of it. */
#define FOLDER "/dev/ramet-trust"

enum { MAX_FILE_BYTES = 8 << 20 };

/* Debian's and Alpine's, Fedora's, SUSE's, and what others have. */
static const char *SYSTEM_BUNDLES[] = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                       "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
                                       "/etc/ssl/cert.pem"};
/* In the order in which Java tries them. */
static const char *STORES_IN_JAVA_HOME[] = {"lib/security/jssecacerts", "lib/security/cacerts",
                                            "jre/lib/security/jssecacerts", "jre/lib/security/cacerts"};

/* Stands for all that the files were made from. */
static uint64_t mark;

/* A file of the container, or a text from the host. The process ends soon, so none is unmapped. */
struct source {
    struct span content;
    struct stat attributes;
};

static struct source from_text(const char *text) {
    return (struct source){{(const uint8_t *)text, strlen(text)}, {.st_mode = 0644}};
}

/* Leaves the source as it is unless the path names a plain file of a sane size. */
static bool load(const char *path, struct source *source) {
    struct stat file;
    if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) || file.st_size == 0 || file.st_size > MAX_FILE_BYTES)
        return false;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    uint8_t *bytes = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t length = 0;
    for (ssize_t count; bytes != MAP_FAILED && (count = read(descriptor, bytes + length, file.st_size - length)) > 0;)
        length += count;
    close_descriptor(&descriptor);
    if (length > 0) *source = (struct source){{bytes, length}, file};
    return length > 0;
}

/* A file that the user has named may hold a key too, so the copy is no easier to read than it is. */
static bool store(const char *path, const struct source *source, const char *more) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool stored = file >= 0 && write_all(file, (const char *)source->content.at, source->content.length) &&
                  (!more || (write_all(file, "\n", 1) && write_all(file, more, strlen(more)))) &&
                  fchown(file, source->attributes.st_uid, source->attributes.st_gid) == 0 &&
                  fchmod(file, source->attributes.st_mode & 0666) == 0;
    if (!stored) fail("write %s", path);
    close_descriptor(&file);
    return stored;
}

/* For what cannot be added to, such as a file that the workload has yet to make: it then works as it would have. */
static bool refer(const char *path, const char *original) {
    return symlink(original, path) == 0 || fail("write %s", path);
}

static bool load_in_java_home(const char *home, struct source *source) {
    for (size_t i = 0; *home && i < COUNT(STORES_IN_JAVA_HOME); i++) {
        char path[PATH_MAX + 32];
        snprintf(path, sizeof path, "%s/%s", home, STORES_IN_JAVA_HOME[i]);
        if (load(path, source)) return true;
    }
    return false;
}

static bool load_beside_launcher(char *search_path, struct source *source) {
    for (char *folder; (folder = strsep(&search_path, ":"));) {
        char launcher[PATH_MAX], home[PATH_MAX], *end;
        snprintf(launcher, sizeof launcher, "%s/java", folder);
        if (!realpath(launcher, home) || !(end = strstr(home, "/bin/java"))) continue;
        *end = '\0';
        if (load_in_java_home(home, source)) return true;
    }
    return false;
}

static bool write_key_store(const char *own, const char *home, char *search_path, struct span bundle,
                            const char *authorities) {
    static const char PATH[] = FOLDER "/java.p12";
    struct key_store keys = {0};
    struct source source;
    if (*own ? load(own, &source) : load_beside_launcher(search_path, &source) || load_in_java_home(home, &source))
        key_store_add_store(&keys, source.content);
    if (keys.count == 0 && *own) return refer(PATH, own);
    if (keys.count == 0) key_store_add_pem(&keys, bundle);
    key_store_add_pem(&keys, from_text(authorities).content);
    return store(PATH, &(struct source){key_store_finish(&keys), {.st_mode = 0644}}, NULL);
}

static bool extend_named_files(char **pairs, const char *authorities) {
    for (; pairs[0] && pairs[1]; pairs += 2) {
        struct source source;
        if (!(load(pairs[1], &source) ? store(pairs[0], &source, authorities) : refer(pairs[0], pairs[1])))
            return false;
    }
    return true;
}

bool trust_write(struct reader *payload) {
    read_u64(payload);
    const char *authorities = read_text(payload), *public_roots = read_text(payload);
    char **named_files = read_texts(payload, 0);
    char *own_store = read_text(payload), *java_home = read_text(payload), *search_path = read_text(payload);
    struct source added = from_text(authorities), bundle = from_text(public_roots);
    for (size_t i = 0; i < COUNT(SYSTEM_BUNDLES) && !load(SYSTEM_BUNDLES[i], &bundle); i++) continue;
    /* Every user needs this one. */
    bundle.attributes = added.attributes;
    umount2(FOLDER, MNT_DETACH);
    bool written = is_whole(payload) &&
                   mount_at("tmpfs", FOLDER, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=755") &&
                   store(FOLDER "/added.pem", &added, NULL) && store(FOLDER "/bundle.pem", &bundle, authorities) &&
                   extend_named_files(named_files, authorities) &&
                   write_key_store(own_store, java_home, search_path, bundle.content, authorities);
    free(named_files);
    return written;
}

static bool write_in_container(struct reader *payload) {
    return spawn_enter_container(CLONE_NEWNS) && trust_write(payload);
}

bool trust_install(struct reader *payload) {
    struct reader first = *payload;
    mark = read_u64(&first);
    return later(write_in_container, payload);
}

/* A request without a mark ends in a zero byte, and one with a mark ends in that and the byte 1. */
bool trust_is_stale(struct reader *payload) {
    if (payload->left <= sizeof mark || payload->at[payload->left - 1] != 1) return false;
    payload->left -= sizeof mark + 1;
    return memcmp(payload->at + payload->left, &mark, sizeof mark) != 0;
}
