#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

enum { POLL_MICROSECONDS = 5000, START_DEADLINE_SECONDS = 300, LOCK_DESCRIPTOR = 3 };

static char *format(const char *pattern, const char *first, const char *second) {
    char *text;
    if (asprintf(&text, pattern, first, second) < 0) fail("out of memory");
    return text;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static char *folder(const char *variable, const char *xdg_variable, const char *below_home) {
    if (setting(variable)) return strdup(setting(variable));
    if (setting(xdg_variable)) return format("%s/%s", setting(xdg_variable), "ramet");
    if (!setting("HOME")) fail("neither %s nor HOME is set", variable);
    return format("%s/%s/ramet", setting("HOME"), below_home);
}

static char *home_folder(void) { return folder("RAMET_HOME", "XDG_DATA_HOME", ".local/share"); }

/* Creates the folder if need be, and returns its absolute path. */
static char *created(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
    if (mkdir(path, 0700) < 0 && errno != EEXIST) fail("cannot create %s: %s", path, strerror(errno));
    char *absolute = realpath(path, NULL);
    if (!absolute) fail("cannot use %s: %s", path, strerror(errno));
    return absolute;
}

static struct ucred peer_of(int connection) {
    struct ucred peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        fail("cannot identify the daemon: %s", strerror(errno));
    return peer;
}

/* Arguments and variables may hold secrets, so they go only to a daemon of this user. */
static void require_own(int connection) {
    if (peer_of(connection).uid != geteuid()) {
        fail("the daemon of %s belongs to another user; set RAMET_HOME to a folder of your own", home_folder());
    }
}

int daemon_connect(void) {
    /* Naming the folder by descriptor keeps the address short, however long its path is. */
    char *path = home_folder();
    int home = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    free(path);
    if (home < 0) return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/daemon.sock", home);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0) {
        require_own(connection);
    } else {
        close(connection);
        connection = -1;
    }
    close(home);
    return connection;
}

static int open_lock(const char *home) {
    char *path = format("%s/%s", home, "daemon.lock");
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0) fail("cannot use %s: %s; set RAMET_HOME to a folder of your own", path, strerror(errno));
    free(path);
    return lock;
}

/* The daemon inherits this lock and so holds it until it dies. Returns -1 if another has it. */
static int take_lock(const char *home) {
    int lock = open_lock(home);
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) return lock;
    close(lock);
    return -1;
}

pid_t daemon_pid(int connection) { return peer_of(connection).pid; }

void daemon_await_exit(pid_t daemon) {
    char *home = home_folder();
    /* An attached client may start a successor, which takes the lock at once. */
    while (take_lock(home) < 0 && kill(daemon, 0) == 0) usleep(POLL_MICROSECONDS);
}

/* Found once, at the start: an upgrade replaces this program while it waits for a VM. */
char *installed(const char *file) {
    static char *own_folder;
    if (!own_folder) {
        own_folder = realpath("/proc/self/exe", NULL);
        if (!own_folder) fail("cannot find this program's own path: %s", strerror(errno));
        *strrchr(own_folder, '/') = '\0';
    }
    return format("%s/../%s", own_folder, file);
}

const char *own_build(void) {
    static char build[32];
    char *path = installed("lib/build");
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, build, sizeof build - 1) < 0) fail("cannot read %s: %s", path, strerror(errno));
    close(file);
    free(path);
    build[strcspn(build, "\n")] = '\0';
    return build;
}

static void close_inherited_descriptors(void) {
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        if (atoi(entry->d_name) > LOCK_DESCRIPTOR) fcntl(atoi(entry->d_name), F_SETFD, FD_CLOEXEC);
    }
}

/* Multiplies every deadline, here and in the daemon. */
static long timeout_scale(void) {
    const char *text = setting("RAMET_TIMEOUT_SCALE");
    long scale = !text ? 1 : text[strspn(text, "0123456789")] ? 0 : strtol(text, NULL, 10);
    if (scale < 1 || scale > 1000) fail("RAMET_TIMEOUT_SCALE must be a whole number from 1 to 1000, not %s", text);
    return scale;
}

/* The daemon serves many callers, so it gets only what locates things from the one that happened to start it. */
static _Noreturn void become_daemon(const char *home, int lock, bool foreground) {
    static const char *kept[] = {
        "HOME", "PATH", "RAMET_JAVA_HOME", "RAMET_JAVA_OPTIONS", "RAMET_TIMEOUT_SCALE", "RAMET_DEBIAN_MIRROR"};
    char *environment[5 + sizeof kept / sizeof *kept] = {
        format("%s=%s", "RAMET_HOME", home),
        format("%s=%s", "RAMET_CACHE", created(folder("RAMET_CACHE", "XDG_CACHE_HOME", ".cache"))),
        "LC_ALL=C.UTF-8",
    };
    size_t count = 3;
    if (foreground && setting("NOTIFY_SOCKET"))
        environment[count++] = format("%s=%s", "NOTIFY_SOCKET", setting("NOTIFY_SOCKET"));
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) {
        if (setting(kept[i])) environment[count++] = format("%s=%s", kept[i], setting(kept[i]));
    }
    char *program = installed("libexec/ramet-daemon");
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    umask(077);
    if (chdir(home) < 0 || dup2(lock, LOCK_DESCRIPTOR) < 0 || fcntl(LOCK_DESCRIPTOR, F_SETFD, 0) < 0)
        fail("cannot enter %s: %s", home, strerror(errno));
    dprintf(LOCK_DESCRIPTOR, "%-12d", getpid());
    close_inherited_descriptors();
    execle(program, program, NULL, environment);
    fail("cannot run %s: %s", program, strerror(errno));
}

/* A daemon notes its pid in the lock, so that it can be ended before it listens. The note may be stale. */
static pid_t holder_of(int lock) {
    char text[64] = {0};
    pid_t pid = pread(lock, text, sizeof text - 1, 0) > 0 ? atoi(text) : 0;
    snprintf(text, sizeof text, "/proc/%d/fd/%d", pid, LOCK_DESCRIPTOR);
    struct stat own, held;
    bool holds =
        fstat(lock, &own) == 0 && stat(text, &held) == 0 && own.st_ino == held.st_ino && own.st_dev == held.st_dev;
    return holds && pid != getpid() ? pid : 0;
}

static void interrupt_only(int signal) { (void)signal; }

/* Attached clients and keepers start a daemon whenever there is none. They poll for the lock, so waiting on it wins. */
static int take_lock_from_others(const char *home) {
    int lock = open_lock(home);
    /* A record lock is apart from flock's. It tells them that the daemon which they started was ended on purpose. */
    fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_only}, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    pid_t asked = 0;
    do {
        pid_t daemon = holder_of(lock);
        if (daemon > 0 && daemon != asked) kill(asked = daemon, SIGTERM);
        alarm(1);
    } while (flock(lock, LOCK_EX) < 0 && errno == EINTR);
    alarm(0);
    return lock;
}

void daemon_run_in_foreground(bool replace) {
    timeout_scale();
    char *home = created(home_folder());
    int lock = replace ? take_lock_from_others(home) : take_lock(home);
    if (lock < 0) fail("a daemon already runs for %s; \"ramet daemon stop\" ends it", home);
    become_daemon(home, lock, true);
}

static pid_t start_in_background(const char *home, int lock, const char *log_path) {
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0) fail("cannot open %s: %s", log_path, strerror(errno));
    pid_t daemon = fork();
    if (daemon < 0) fail("cannot start the daemon: %s", strerror(errno));
    if (daemon == 0) {
        setsid();
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        become_daemon(home, lock, false);
    }
    close(lock);
    close(log);
    return daemon;
}

/* Whether a service has come to take the daemon's place. The status of a JVM that is ended as it starts does not say.
 */
static bool was_replaced(const char *home) {
    int lock = open_lock(home);
    struct flock claim = {.l_type = F_WRLCK};
    bool claimed = fcntl(lock, F_OFD_GETLK, &claim) == 0 && claim.l_type != F_UNLCK;
    close(lock);
    return claimed;
}

/* After a crash every VM's keeper calls for a daemon. If all polled quickly, hundreds would leave it no time to start.
 */
static long pause_of_a_bystander(long waited) {
    return waited / 8 < POLL_MICROSECONDS ? POLL_MICROSECONDS : waited / 8 < 999999 ? waited / 8 : 999999;
}

int daemon_connect_or_start(void) {
    int connection = daemon_connect();
    if (connection >= 0) return connection;

    char *home = created(home_folder());
    char *log = format("%s/%s", home, "daemon.log");
    pid_t daemon = 0;
    long deadline = START_DEADLINE_SECONDS * timeout_scale();
    for (long waited = 0; (connection = daemon_connect()) < 0;) {
        int lock = daemon ? -1 : take_lock(home);
        if (lock >= 0) daemon = start_in_background(home, lock, log);
        if (daemon && waitpid(daemon, NULL, WNOHANG) != 0) {
            if (!was_replaced(home)) fail("the daemon ended as it started; see %s", log);
            daemon = 0;
        }
        if (waited > deadline * 1000000) fail("the daemon did not answer within %ld s; see %s", deadline, log);
        long pause = daemon ? POLL_MICROSECONDS : pause_of_a_bystander(waited);
        usleep(pause);
        waited += pause;
    }
    return connection;
}
