/*
 * fault-probe faults|copy own|served FILE
 *
 * Stands in for a clone of the memory file, and prints the nanoseconds that it waited: for each demand fault, or for
 * all of its memory. With "own", a minimal handler in this process serves it, as a baseline. With "served" it plays the
 * keeper too, and waits for the page server on pages.sock.
 */
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "../shared/faults.h"

enum { PAGE = 4096, MAX_FAULTS = 8192, STRIDE = 7919 };

static int file, faults;
static size_t size;
static char *memory, *source;
static bool all_at_once;

static void copy(size_t offset, size_t length, int mode) {
    struct uffdio_copy request = {(unsigned long)memory + offset, (unsigned long)source + offset, length, mode, 0};
    if (syscall(SYS_ioctl, faults, UFFDIO_COPY, &request) < 0) err(1, "copy");
}

static void *handle(void *unused) {
    struct uffd_msg event;
    while (poll(&(struct pollfd){faults, POLLIN, 0}, 1, -1) > 0 && !all_at_once) {
        if (read(faults, &event, sizeof event) > 0) copy((char *)event.arg.pagefault.address - memory, PAGE, 0);
    }
    for (off_t start = 0, end = 0; (start = lseek(file, end, SEEK_DATA)) >= 0;) {
        end = lseek(file, start, SEEK_HOLE);
        copy(start, end - start, UFFDIO_COPY_MODE_DONTWAKE);
    }
    syscall(SYS_ioctl, faults, UFFDIO_WAKE, &(struct uffdio_range){(unsigned long)memory, size});
    return unused;
}

static void await_server(void) {
    struct sockaddr_un address = socket_named("pages.new");
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, 1) < 0 ||
        rename("pages.new", "pages.sock") < 0)
        err(1, "listen");
    int server = accept(listener, NULL, NULL);
    usleep(100000); /* a server is ready before its VMM is */
    if (!send_handshake(server, faults, memory, size, PAGE)) err(1, "hand over");
}

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int count, char **arguments) {
    if (count != 4 || (file = open(arguments[3], O_RDONLY)) < 0)
        errx(2, "usage: fault-probe faults|copy own|served FILE");
    all_at_once = strcmp(arguments[1], "copy") == 0;
    size = lseek(file, 0, SEEK_END);
    source = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if ((faults = watch_faults(memory, size, false, UFFD_USER_MODE_ONLY)) < 0) err(1, "userfaultfd");

    static size_t pages[MAX_FAULTS];
    size_t found = 0;
    for (off_t at = 0; found < (all_at_once ? 1 : MAX_FAULTS) && (at = lseek(file, at, SEEK_DATA)) >= 0; at += PAGE)
        pages[found++] = at;
    if (found == 0) errx(1, "%s holds no data", arguments[3]);

    /* A copy is timed up to the end of its first fault, which must be waiting before the first page arrives. */
    pthread_t handler;
    if (strcmp(arguments[2], "own") == 0) {
        pthread_create(&handler, NULL, handle, NULL);
    } else {
        await_server();
    }
    if (!all_at_once) usleep(100000);
    long long began = now();
    for (size_t i = 0; i < found; i++) (void)*(volatile char *)(memory + pages[i * STRIDE % found]);
    long long taken = now() - began;

    char expected[PAGE];
    for (size_t i = 0; i < found; i++) {
        size_t page = pages[i * STRIDE % found];
        if (pread(file, expected, PAGE, page) != PAGE || memcmp(memory + page, expected, PAGE) != 0)
            errx(1, "the page at %zu is wrong", page);
    }
    printf("%lld\n", taken / (long long)found);
}
