/*
 * faulting-vmm FILE
 *
 * For the page server's tests: stands in for a clone of the memory file, and for its keeper on pages.sock. It takes
 * orders on standard input, answers each with a line, and exits with 1 if a page is ever wrong.
 *
 *   r  read the next sixteenth of the memory
 *   c  from several threads, read pages and give pages back at random, for a fifth of a second
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../shared/faults.h"

enum { PAGE = 4096, THREADS = 4, PARTS = 16, MOST_GIVEN_BACK = 8 };

static int faults;
static size_t pages;
static char *memory, *source;
static bool *given_back;
static _Atomic bool churning;
static unsigned seeds[THREADS] = {1, 2, 3, 4};

static void check(size_t page) {
    static const char zeros[PAGE];
    if (memcmp(memory + page * PAGE, given_back[page] ? zeros : source + page * PAGE, PAGE) != 0)
        errx(1, "page %zu is wrong; given back: %d", page, given_back[page]);
}

/* Each thread has its own share, so it knows what every page of that must hold. */
static void *churn(void *seed) {
    size_t share = pages / THREADS, first = ((unsigned *)seed - seeds) * share;
    while (churning) {
        size_t page = first + rand_r(seed) % (share - MOST_GIVEN_BACK), count = 1 + rand_r(seed) % MOST_GIVEN_BACK;
        if (rand_r(seed) % 8 == 0) {
            if (madvise(memory + page * PAGE, count * PAGE, MADV_DONTNEED) < 0) err(1, "give pages back");
            memset(given_back + page, true, count);
        } else {
            check(page);
        }
    }
    return NULL;
}

static void *hand_out(void *listener) {
    for (int server; (server = accept(*(int *)listener, NULL, NULL)) >= 0; close(server)) {
        char reason[256];
        send_handshake(server, faults, memory, pages * PAGE, PAGE);
        ssize_t count = read(server, reason, sizeof reason);
        if (count > 0) errx(1, "the server says: %.*s", (int)count, reason);
    }
    return NULL;
}

int main(int count, char **arguments) {
    int file = count == 2 ? open(arguments[1], O_RDONLY) : -1, listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (file < 0) errx(2, "usage: faulting-vmm FILE");
    pages = lseek(file, 0, SEEK_END) / PAGE;
    given_back = calloc(pages, sizeof *given_back);
    source = mmap(NULL, pages * PAGE, PROT_READ, MAP_SHARED, file, 0);
    memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((faults = watch_faults(memory, pages * PAGE, false, UFFD_USER_MODE_ONLY)) < 0) err(1, "userfaultfd");
    struct sockaddr_un address = socket_named("pages.sock");
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, 4) < 0) err(1, "listen");
    pthread_t keeper, threads[THREADS];
    pthread_create(&keeper, NULL, hand_out, &listener);

    size_t next = 0;
    for (int order = 0; order != EOF; order = getchar()) {
        for (size_t i = 0; order == 'r' && i < pages / PARTS; i++) check(next++ % pages);
        if (order == 'c') {
            churning = true;
            for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, churn, &seeds[i]);
            usleep(200000);
            churning = false;
            for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        }
        dprintf(STDOUT_FILENO, "done\n");
    }
}
