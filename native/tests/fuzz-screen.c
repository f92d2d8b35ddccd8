/* Plays a guest, a server and the daemon around the gate's screening, and feeds its proxy login damaged requests. */
#include "../gate/proxy_login.c"
#include "../gate/screen.c"
#include "fuzz.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { ROUNDS = 20000, CLIENT = 10, SERVER, PROXY };

/* Counts of the client's bytes: those that have come, been taken, been shown, and been let pass. */
static size_t arrived, taken, shown, cleared;
static unsigned long passed, logged_in;
static struct handler *attendant;
static uint32_t id;

void loop_watch(int descriptor, struct handler *handler, uint32_t events) { attendant = handler; }
void relay_reset(int socket) { attendant = NULL; }
void relay_between(int client, int server) { attendant = NULL; }
void relay_open_with(bool (*opener)(int, int)) {}
enum pumping relay_pump(int from, int to) { return ANY_NUMBER(WAITING, WAITING, MORE, ENDED, BROKEN); }
bool same_address(const union address *one, const union address *other) { return true; }
union address address_of(const char *text, int port) { return (union address){0}; }
void die(const char *step) { check_failed(__FILE__, __LINE__, step); }
int PRETEND(close)(int socket) { return attendant = NULL, 0; }

int PRETEND(getsockopt)(int socket, int level, int name, struct tcp_info *state, socklen_t *size) {
    state->tcpi_state = one_in(20) ? TCP_CLOSE_WAIT : TCP_ESTABLISHED;
    return 0;
}

/* The daemon is shown each byte once, and in order. */
bool warden_tell(char kind, const void *first, size_t first_length, const void *second, size_t length) {
    memcpy(&id, first, sizeof id);
    if (kind == 'D') CHECK(shown + length <= arrived && memcmp(second, sample.bytes + shown, length) == 0);
    if (kind == 'D') shown += length;
    return !one_in(100);
}

ssize_t PRETEND(recv)(int socket, void *buffer, size_t size, int flags) {
    if (socket != CLIENT) return errno = EAGAIN, one_in(8) ? rand() % 2 : -1;
    size_t count = arrived - taken < size ? arrived - taken : size;
    if (count == 0) return errno = EAGAIN, one_in(8) ? 0 : -1;
    memcpy(buffer, sample.bytes + taken, count);
    if (flags != MSG_PEEK) taken += count;
    return count;
}

/* No byte reaches the server that the daemon has not seen and let pass. */
ssize_t PRETEND(send)(int socket, const void *bytes, size_t length, int flags) {
    if (socket == PROXY) {
        CHECK(memmem(bytes, length, "\r\n\r\n", 4) == (const char *)bytes + length - 4);
        CHECK(strncasecmp(bytes, "TRACE", 5) != 0 && strstr(bytes, "\r\nProxy-Authorization: Basic TOKEN\r\n"));
        logged_in++;
    } else if (socket == SERVER) {
        CHECK(taken + length <= cleared && taken + length <= shown && memcmp(bytes, sample.bytes + taken, length) == 0);
        passed++;
    }
    return one_in(8)   ? (errno = ANY_NUMBER(EAGAIN, EPIPE), -1)
           : one_in(2) ? (ssize_t)length
                       : (ssize_t)(length + 1) / 2;
}

static void make_request(void) {
    const char *head = ANY_TEXT("GET http://a/ HTTP/1.1\r\nConnection: keep-alive\r\nProxy-Connection: a\r\nHost: ",
                                "CONNECT a:443 HTTP/1.0\r\nHost: ", "TRACE http://a/ HTTP/1.1\r\nHost: ");
    sample.length = taken = shown = cleared = 0;
    add(head, strlen(head));
    add_run('a', one_in(50) ? ANY_NUMBER(MAX_HEAD_BYTES - 90, WINDOW_BYTES) + rand() % 90 : 1);
    add("\r\n\r\nbody", 8);
    damage();
}

static void give_verdict(void) {
    size_t count = one_in(20) ? (size_t)rand() : rand() % (shown - taken + 1);
    if (!table[id % MAX_SCREENED]->orphaned) cleared = taken + count;
    screen_obey(id, one_in(10) ? ANY_NUMBER(PASS_ALL, INTERCEPT, 0) : PASS_SOME, count);
}

static void screen_one(void) {
    arrived = 0;
    screen_begin(CLIENT, SERVER, &(union address){.any.sa_family = one_in(2) ? AF_INET : AF_INET6}, 0);
    for (int turn = 0; attendant && turn < 12; turn++) {
        arrived += rand() % (sample.length - arrived + 1);
        one_in(2) ? attendant->ready(attendant) : one_in(100) ? screen_orphan_all() : give_verdict();
    }
    if (attendant) screen_end_all();
    CHECK(!attendant && !table[id % MAX_SCREENED]);
}

int main(void) {
    fuzz_begin();
    logins[login_count++].token = "TOKEN";
    for (int round = 0; round < ROUNDS; round++) {
        make_request();
        screen_one();
        taken = 0, arrived = sample.length;
        log_in(CLIENT, PROXY);
    }
    CHECK(passed > 1000 && logged_in > 1000);
    fuzz_end(ROUNDS);
}
