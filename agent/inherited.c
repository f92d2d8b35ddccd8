#include "inherited.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "built_in.h"
#include "container.h"
#include "later.h"
#include "protocol.h"
#include "system.h"
#include "util.h"
#include "workload.h"

enum { RESTART_TIMEOUT_MS = 30000, PAUSE_MS = 10, ID_BYTES = 32 };

static unsigned found, inherited;
static int id_copies[2] = {-1, -1};

/* As the container would resolve it, but with none of its mounts: a key that the user has mounted is left alone. */
static int open_under(const char *top, const char *path, uint64_t flags) {
    struct open_how how = {.flags = flags | O_CLOEXEC, .mode = flags & O_CREAT ? 0644 : 0, .resolve = RESOLVE_IN_ROOT};
    int root = open(top, O_PATH | O_CLOEXEC), file = syscall(SYS_openat2, root, path, &how, sizeof how);
    close(root);
    return file;
}

static int open_in_container(const char *path, uint64_t flags) { return open_under(CONTAINER_ROOT, path, flags); }

/* Returns its length, and closes the file. */
static ssize_t read_id(int file, char id[ID_BYTES]) {
    ssize_t length = file < 0 ? -1 : read(file, id, ID_BYTES);
    close_descriptor(&file);
    return length;
}

/* systemd copies the machine id to the disk, and unmounts the file that every clone gets afresh. */
static void find_id_copies(void) {
    static const char *roots[] = {CONTAINER_ROOT, SYSTEM_ROOT};
    char own[ID_BYTES], copy[ID_BYTES];
    for (size_t i = 0; i < COUNT(roots); i++) {
        close_descriptor(&id_copies[i]);
        if (read_id(open_under(roots[i], "/etc/machine-id", O_RDONLY | O_NONBLOCK), copy) == ID_BYTES &&
            read_id(open("/run/machine-id", O_RDONLY), own) == ID_BYTES && memcmp(own, copy, ID_BYTES) == 0)
            id_copies[i] = open_under(roots[i], "/etc/machine-id", O_WRONLY | O_NONBLOCK);
    }
}

bool inherited_renew_id(void) {
    char id[ID_BYTES];
    for (size_t i = 0; i < COUNT(id_copies); i++) {
        if (id_copies[i] < 0) continue;
        if (read_id(open("/run/machine-id", O_RDONLY), id) != ID_BYTES || pwrite(id_copies[i], id, ID_BYTES, 0) < 0)
            return fail("replace /etc/machine-id");
    }
    return true;
}

static bool exists(const char *format, const char *part) {
    char path[64];
    snprintf(path, sizeof path, format, part);
    int file = open_in_container(path, O_PATH);
    return file >= 0 && close(file) == 0;
}

void inherited_find(void) {
    static const char *types[] = {"rsa", "ecdsa", "ed25519"};
    find_id_copies();
    found = exists("%s", HOOK_FOLDER) ? RESTORE_HOOKS : 0;
    for (size_t i = 0; i < COUNT(types); i++) {
        /* A new key would not match its certificate. */
        if (exists("/etc/ssh/ssh_host_%s_key", types[i]) && !exists("/etc/ssh/ssh_host_%s_key-cert.pub", types[i]))
            found |= RSA_KEY << i;
    }
}

void inherited_mark(void) { inherited = HOST_KEYS; }

unsigned inherited_items(void) { return found & (inherited | RESTORE_HOOKS); }

static struct server {
    pid_t pid;
    char start[256]; /* its auxiliary vector, which differs after each exec */
} servers[8];
static size_t server_count;

static bool is_listening(pid_t pid) {
    char title[512];
    read_process_file(pid, "cmdline", title, sizeof title);
    return strncmp(title, "sshd", 4) == 0 && strstr(title, "[listener]");
}

static void restart_if_server(const char *path) {
    pid_t pid = atoi(path + strlen("/proc/"));
    if (pid <= 0 || server_count == COUNT(servers) || !is_listening(pid)) return;
    struct server *server = &servers[server_count++];
    read_process_file(server->pid = pid, "auxv", server->start, sizeof server->start);
    kill(pid, SIGHUP);
}

static bool has_restarted(const struct server *server) {
    char start[sizeof server->start];
    read_process_file(server->pid, "auxv", start, sizeof start);
    return kill(server->pid, 0) < 0 || (memcmp(start, server->start, sizeof start) != 0 && is_listening(server->pid));
}

/* Up to OpenSSH 9.7 each connection reads the keys. Since then the listener does, and a program of this name came with
 * that. */
static bool listener_holds_keys(void) {
    static const char *folders[] = {"lib/openssh", "lib/ssh", "libexec/openssh", "libexec"};
    for (size_t i = 0; i < COUNT(folders); i++) {
        if (exists("/usr/%s/sshd-session", folders[i])) return true;
    }
    return false;
}

static bool replace(struct reader *payload) {
    while (payload->left) {
        const char *path = read_text(payload), *content = read_text(payload);
        if (!is_whole(payload)) return false;
        int file = open_in_container(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK);
        if (file < 0 || write(file, content, strlen(content)) != (ssize_t)strlen(content) || close(file) < 0)
            return fail("replace %s", path);
    }
    if (listener_holds_keys()) for_each_entry("/proc", "", restart_if_server);
    if (!workload_thaw()) return false;
    int timeout = RESTART_TIMEOUT_MS;
    for (size_t i = 0; i < server_count; i++) {
        for (; !has_restarted(&servers[i]) && timeout > 0; timeout -= PAUSE_MS) usleep(PAUSE_MS * 1000);
    }
    errno = 0;
    return timeout > 0 || fail("sshd did not take up its new host keys");
}

bool inherited_replace_keys(struct reader *payload) {
    inherited = 0;
    return later(replace, payload);
}
