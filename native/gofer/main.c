/*
 *   ramet-gofer serve                                 as a VMM's companion, with the descriptors below
 *   ramet-gofer pack PATH PACK SUBPATH HOME TARGET    writes a tree, as tree_open takes it, to the new file TARGET
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lisafs.h"

enum { AGENT = 3, EXCLUSIVE_MOUNT, SHARED_MOUNT, CHANGES, LINK_LISTENER };

void die(const char *step) {
    fprintf(stderr, "ramet-gofer: cannot %s: %s\n", step, strerror(errno));
    _exit(1);
}

void start_thread(void *(*work)(void *), void *argument) {
    if ((errno = pthread_create(&(pthread_t){0}, NULL, work, argument))) die("start a thread");
}

static int serve(void) {
    static struct connection exclusive = {.socket = EXCLUSIVE_MOUNT, .exclusive = true},
                             shared = {.socket = SHARED_MOUNT};
    confine();
    link_bridge(LINK_LISTENER, AGENT);
    changes_report_to(CHANGES);
    start_thread(serve_socket, &exclusive);
    if (write(STDOUT_FILENO, "ready\n", strlen("ready\n")) < 0) die("reach the keeper");
    serve_socket(&shared);
    return 0;
}

static int pack(char **arguments) {
    enum { PATH, PACK, SUBPATH, HOME, TARGET };
    struct tree tree;
    struct stat home;
    int target = open(arguments[TARGET], O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (target < 0 || stat(arguments[HOME], &home) < 0) die("create the copy");
    int result = tree_open(&tree, arguments[PATH], arguments[PACK], arguments[SUBPATH]);
    if (result == 0) result = tree_pack(&tree, target, &home);
    errno = -result;
    if (result < 0) die("copy the files");
    return 0;
}

int main(int count, char **arguments) {
    struct rlimit files;
    /* Each file that the sentry remembers holds a descriptor. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    signal(SIGXFSZ, SIG_IGN);
    umask(0);
    if (count == 2 && strcmp(arguments[1], "serve") == 0) return serve();
    if (count == 7 && strcmp(arguments[1], "pack") == 0) return pack(arguments + 2);
    errno = EINVAL;
    die("read the arguments");
}
