#include "guest-kernel.h"

#include <dirent.h>
#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { FIRST_DESCRIPTOR = 1000, FUSE_DESCRIPTORS = 1000000, MAX_WATCHED = 4096, MAX_READ_BYTES = 1100 };

bool faulty, module_file_exists;
ssize_t (*read_fuse)(void *buffer, size_t size);
void (*sent_to_host)(const void *bytes, size_t count);

static int next_descriptor = FIRST_DESCRIPTOR;
static pid_t last_started = 1, last_reaped = 1;
static bool is_agents_child;

static struct {
    int descriptor;
    epoll_data_t data;
} watched[MAX_WATCHED];
static int watched_count;

pid_t __real_fork(void);

static bool fails(void) {
    if (!faulty || !one_in(6)) return false;
    errno = ANY_NUMBER(ENOENT, EEXIST, ENOSPC, EAGAIN, EINVAL);
    return true;
}

/* Measuring a path has the sanitizer check it. */
static int outcome(const char *path) {
    if (strlen(path) == 0) return errno = ENOENT, -1;
    return fails() ? -1 : 0;
}

static int descriptor(void) { return fails() ? -1 : next_descriptor++; }

static int two_descriptors(int ends[2]) {
    if (fails()) return -1;
    ends[0] = next_descriptor++;
    ends[1] = next_descriptor++;
    return 0;
}

/* Returns true in the child, and false once that has ended well. */
static bool really_fork(void) {
    int status, seed = rand();
    pid_t pid = __real_fork();
    if (pid == 0) return srand(seed), true;
    CHECK(pid > 0 && wait4(pid, &status, 0, NULL) == pid && status == 0);
    return false;
}

void in_child(void (*work)(void)) {
    if (really_fork()) work(), really_exit(0);
}

/* A real child is slow, so most are only given a number. */
pid_t PRETEND(fork)(void) {
    if (fails()) return -1;
    if (!one_in(6) || !really_fork()) return ++last_started;
    is_agents_child = true;
    /* The built-ins read and write archives there. */
    stdin = fmemopen(NULL, 1, "w+");
    stdout = fmemopen(NULL, 1 << 16, "w+");
    return 0;
}

pid_t PRETEND(vfork)(void) { return PRETEND(fork)(); }

/* A reaper that has come as far as waiting is done. */
int PRETEND(sigwaitinfo)(void) { really_exit(0); }

/* The end of PID 1 is a panic, which no request may cause. */
void PRETEND(_exit)(int status) {
    CHECK(is_agents_child || faulty);
    really_exit(0);
}

pid_t PRETEND(waitpid)(pid_t pid, int *status, int flags) {
    if (status) *status = fails() ? 1 << 8 : 0;
    return pid > 0 ? pid : last_reaped < last_started ? ++last_reaped : 0;
}

long PRETEND(syscall)(long number) { return number == SYS_clone3 ? PRETEND(fork)() : descriptor(); }

int PRETEND(open)(const char *path) {
    if (outcome(path) < 0) return -1;
    module_file_exists |= strcmp(path, "/module") == 0;
    return next_descriptor++ + (strcmp(path, "/dev/fuse") == 0 ? FUSE_DESCRIPTORS : 0);
}

int PRETEND(unlink)(const char *path) {
    if (strcmp(path, "/module") != 0) return outcome(path);
    module_file_exists = false;
    return 0;
}

int PRETEND(openat)(int folder, const char *path) { return PRETEND(open)(path); }
int PRETEND(socket)(void) { return descriptor(); }
int PRETEND(accept4)(void) { return descriptor(); }
int PRETEND(fcntl)(void) { return descriptor(); }
int PRETEND(pipe)(int ends[2]) { return two_descriptors(ends); }
int PRETEND(pipe2)(int ends[2]) { return two_descriptors(ends); }
int PRETEND(socketpair)(int family, int type, int protocol, int ends[2]) { return two_descriptors(ends); }
int PRETEND(ioctl)(void) { return fails() ? -1 : 0; }
int PRETEND(mount)(const char *source, const char *target) { return outcome(target); }
int PRETEND(mkdir)(const char *path) { return outcome(path); }
int PRETEND(chdir)(const char *path) { return one_in(3) ? outcome("") : outcome(path); }
int PRETEND(access)(const char *path) { return one_in(2) ? outcome("") : outcome(path); }
char *PRETEND(realpath)(const char *path, char *resolved) { return one_in(2) ? strcpy(resolved, "/real") : NULL; }
int PRETEND(dprintf)(void) { return 0; }
int PRETEND(scandir)(void) { return 0; }
DIR *PRETEND(fdopendir)(void) { return NULL; }
ssize_t PRETEND(readlink)(void) { return -1; }
ssize_t PRETEND(readlinkat)(void) { return -1; }
ssize_t PRETEND(recvmsg)(int socket, struct msghdr *message) {
    memset(message->msg_control, 1, message->msg_controllen);
    return fails() ? -1 : 1;
}
ssize_t PRETEND(sendmsg)(int socket, const struct msghdr *message) { return message->msg_iov->iov_len; }

int PRETEND(stat)(const char *path, struct stat *file) {
    *file = (struct stat){.st_mode = ANY_NUMBER(S_IFREG, S_IFDIR, S_IFCHR) | 0755, .st_ino = rand() % 4};
    return one_in(4) ? outcome("") : outcome(path);
}

int PRETEND(fstatat)(int folder, const char *path, struct stat *file) { return PRETEND(stat)(path, file); }

ssize_t PRETEND(write)(int file, const void *bytes, size_t count) {
    CHECK(!__asan_region_is_poisoned((void *)bytes, count));
    if (sent_to_host) sent_to_host(bytes, count);
    return fails() ? -1 : (ssize_t)count;
}

ssize_t PRETEND(pwrite)(int file, const void *bytes, size_t count) { return PRETEND(write)(file, bytes, count); }
ssize_t PRETEND(send)(int file, const void *bytes, size_t count) { return PRETEND(write)(file, bytes, count); }

ssize_t PRETEND(read)(int file, void *buffer, size_t size) {
    if (file >= FUSE_DESCRIPTORS) return read_fuse(buffer, size);
    if (one_in(4)) return errno = EAGAIN, -(rand() % 2);
    size_t count = size < MAX_READ_BYTES ? size : MAX_READ_BYTES;
    memset(buffer, 0, count);
    return count;
}

/* Only the freezer's state is read so. */
ssize_t PRETEND(pread)(int file, char *buffer, size_t size) { return snprintf(buffer, size, "frozen %d", rand() % 2); }

static FILE *stream_of_sample(void) {
    FILE *stream = fmemopen(NULL, sample.length + 1, "w+");
    fwrite(sample.bytes, 1, sample.length, stream);
    rewind(stream);
    return stream;
}

/* An image's own files may hold anything. */
FILE *PRETEND(fopen)(const char *path) {
    const char *text = strcmp(path, "/etc/passwd") == 0  ? "root:x:0:0::/root:/bin/sh\napp:x:1000:1000:::\n"
                       : strcmp(path, "/etc/group") == 0 ? "staff:x:50:root,app\n"
                       : strstr(path, "mountinfo")       ? "30 1 0:40 / /run/mounts/1 rw - fuse.ramet host rw\n"
                                                         : "SigBlk:\t0000000000010000\nSigCgt:\t0000000000004002\n";
    sample.length = 0;
    for (int copies = one_in(20) ? 1100 : 1; copies > 0; copies--) add(text, strlen(text));
    damage();
    return fails() ? NULL : stream_of_sample();
}

FILE *PRETEND(fdopen)(void) {
    sample.length = 0;
    add_run(0, 1024);
    return stream_of_sample();
}

int PRETEND(epoll_ctl)(int queue, int operation, int descriptor, const struct epoll_event *event) {
    int at = 0;
    while (at < watched_count && watched[at].descriptor != descriptor) at++;
    if (operation == EPOLL_CTL_DEL && at < watched_count) watched[at] = watched[--watched_count];
    if (operation != EPOLL_CTL_ADD) return 0;
    CHECK(watched_count < MAX_WATCHED);
    watched[watched_count].descriptor = descriptor;
    watched[watched_count++].data = event->data;
    return 0;
}

/* A child that has come as far as waiting for good is done. */
int PRETEND(epoll_wait)(int queue, struct epoll_event *events, int room) {
    if (is_agents_child) really_exit(0);
    int count = watched_count < room ? watched_count : room;
    for (int i = 0; i < count; i++)
        events[i] = (struct epoll_event){EPOLLIN | EPOLLOUT, watched[rand() % watched_count].data};
    return count;
}
