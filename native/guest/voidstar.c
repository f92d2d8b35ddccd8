/*
 * libvoidstar.so, which the Antithesis SDKs load if it is there. It passes assertions and coverage to the exact
 * machine's first process. It calls no C library, and so loads into a program of any.
 */
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "../../agent/exact/protocol.h"

/* A datagram has room for this much. The host names an assertion that was cut short. */
enum { MAX_JSON_BYTES = 200000, REMEMBERED_EDGES = 1 << 16, INTERRUPTED = -4 };

static long call(long number, long first, long second, long third) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third) : "rcx", "r11", "memory");
    return number;
}

/* With a socket of its own each time, since the program may close any descriptor. */
static void report(char kind, const void *bytes, size_t count) {
    static const struct sockaddr_un address = {AF_UNIX, SDK_SOCKET};
    struct iovec parts[] = {{&kind, 1}, {(void *)bytes, count}};
    struct msghdr message = {
        .msg_name = (void *)&address, .msg_namelen = sizeof address, .msg_iov = parts, .msg_iovlen = 2};
    long socket = call(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    while (call(SYS_sendmsg, socket, (long)&message, 0) == INTERRUPTED) continue;
    call(SYS_close, socket, 0, 0);
}

void fuzz_json_data(const char *json, size_t length) {
    report('j', json, length < MAX_JSON_BYTES ? length : MAX_JSON_BYTES);
}

void fuzz_flush(void) {}

/* The kernel's generator has the seed of the run, and of each branch. */
uint64_t fuzz_get_random(void) {
    uint64_t bits = 0;
    call(SYS_getrandom, (long)&bits, sizeof bits, 0);
    return bits;
}

/* The number of the module's first edge. It follows from the name, so that every process agrees on it. */
size_t init_coverage_module(size_t edge_count, const char *symbol_file) {
    (void)edge_count;
    uint32_t hash = 0;
    while (*symbol_file) hash = hash * 31 + (unsigned char)*symbol_file++;
    return (size_t)(hash >> 1) << 32;
}

/* Returns that the edge need not be reported again. Some callers report it all the same. */
bool notify_coverage(size_t edge) {
    static size_t reported[REMEMBERED_EDGES];
    size_t *slot = &reported[(edge ^ edge >> 32) % REMEMBERED_EDGES];
    if (*slot != ~edge) report('c', &edge, sizeof edge);
    *slot = ~edge;
    return false;
}
