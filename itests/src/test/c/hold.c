/*
 * hold NAME connect|accept|pair|listen HOST PORT: makes a TCP connection and reads from it. The file /held/NAME says
 * "waiting", "open", "reset" or how else it ended. "pair" holds both ends. "listen" accepts nothing, and says whether
 * "some" or "none" wait to be.
 */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static char path[256];

static int say(const char *state) {
    char draft[sizeof path];
    snprintf(draft, sizeof draft, "/held/.%d", getpid());
    FILE *file = fopen(draft, "w");
    return !file || fputs(state, file) < 0 || fclose(file) != 0 || rename(draft, path) < 0;
}

int main(int count, char **arguments) {
    struct addrinfo *at;
    if (count != 5 || getaddrinfo(arguments[3], arguments[4], &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &at) != 0)
        return 2;
    snprintf(path, sizeof path, "/held/%s", arguments[1]);
    const char *mode = arguments[2];
    int listener = socket(at->ai_family, SOCK_STREAM, 0), held = socket(at->ai_family, SOCK_STREAM, 0);
    if (strcmp(mode, "connect") != 0 && (bind(listener, at->ai_addr, at->ai_addrlen) < 0 || listen(listener, 8) < 0))
        return say(strerror(errno));
    while (strcmp(mode, "listen") == 0) {
        say(poll(&(struct pollfd){listener, POLLIN, 0}, 1, 0) ? "some" : "none");
        usleep(200000);
    }
    say("waiting");
    if (strcmp(mode, "accept") != 0 && connect(held, at->ai_addr, at->ai_addrlen) < 0) return say(strerror(errno));
    if (strcmp(mode, "connect") != 0) held = accept(listener, NULL, NULL);
    say("open");
    say(read(held, &(char){0}, 1) >= 0 ? "closed" : errno == ECONNRESET ? "reset" : strerror(errno));
    pause();
}
