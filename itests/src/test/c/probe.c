/* probe map|set|get|lock|try|watch FILE [TEXT]: one call on a file, for the tests of volumes. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/xattr.h>
#include <unistd.h>

static int write_through_mapping(const char *path, const char *text) {
    char *bytes = mmap(NULL, strlen(text), PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    return bytes == MAP_FAILED || msync(memcpy(bytes, text, strlen(text)), strlen(text), MS_SYNC) < 0;
}

/* Waits for the lock, says so, and keeps it. */
static int lock(const char *path, int command) {
    if (fcntl(open(path, O_RDWR), command, &(struct flock){.l_type = F_WRLCK, .l_start = 10, .l_len = 5}) < 0) return 1;
    return command == F_SETLKW && (puts("locked") < 0 || pause());
}

static int watch(const char *path) {
    _Alignas(struct inotify_event) char bytes[4096];
    int events = inotify_init();
    if (inotify_add_watch(events, path, IN_CREATE | IN_MODIFY | IN_DELETE) < 0) return 1;
    puts("watching");
    for (ssize_t length; (length = read(events, bytes, sizeof bytes)) > 0;) {
        for (char *at = bytes; at < bytes + length;) {
            struct inotify_event *event = (void *)at;
            printf("%s %s\n",
                   event->mask & IN_CREATE   ? "made"
                   : event->mask & IN_DELETE ? "removed"
                                             : "changed",
                   event->len ? event->name : "itself");
            at += sizeof *event + event->len;
        }
    }
    return 1;
}

int main(int count, char **words) {
    char value[64] = {0};
    setlinebuf(stdout);
    if (count < 3) return 2;
    if (strcmp(words[1], "map") == 0) return write_through_mapping(words[2], words[3]);
    if (strcmp(words[1], "set") == 0) return setxattr(words[2], words[3], "noted", 5, 0) < 0;
    if (strcmp(words[1], "get") == 0)
        return getxattr(words[2], words[3], value, sizeof value - 1) < 0 || puts(value) < 0;
    if (strcmp(words[1], "watch") == 0) return watch(words[2]);
    return lock(words[2], strcmp(words[1], "lock") == 0 ? F_SETLKW : F_SETLK);
}
