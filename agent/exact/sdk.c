/* Passes on what each service's libvoidstar.so reports. */
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "exact.h"

static struct listener {
    struct handler handler;
    int socket;
} listeners[MAX_SERVICES];

static void receive(struct handler *self) {
    static char message[256 << 10];
    struct listener *listener = (struct listener *)self;
    ssize_t count = read(listener->socket, message, sizeof message);
    if (count > 0) tell(EVENT_SDK, &(uint8_t){listener - listeners}, 1, message, count);
}

bool sdk_listen(int service) {
    struct listener *listener = &listeners[service];
    if (listener->handler.ready) return true;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/services/%d/sdk", service);
    *listener = (struct listener){{receive}, socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    if (bind(listener->socket, (struct sockaddr *)&address, sizeof address) < 0 || chmod(address.sun_path, 0666) < 0)
        return fail("listen for assertions");
    loop_watch(listener->socket, &listener->handler, EPOLLIN);
    return true;
}
