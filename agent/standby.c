#include "standby.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union descriptors {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(STANDBY_DESCRIPTORS * sizeof(int))];
};

static struct msghdr message_of(struct iovec *length, union descriptors *control) {
    return (struct msghdr){
        .msg_iov = length, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof *control};
}

void standby_wait(int socket, struct reader *payload, int descriptors[STANDBY_DESCRIPTORS]) {
    if (write(socket, "", 1) != 1) _exit(1);
    size_t length;
    union descriptors control;
    struct iovec data = {&length, sizeof length};
    struct msghdr message = message_of(&data, &control);
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != sizeof length) _exit(1);
    memcpy(descriptors, CMSG_DATA(&control.header), STANDBY_DESCRIPTORS * sizeof(int));
    uint8_t *bytes = malloc(length);
    if (!bytes || recv(socket, bytes, length, MSG_WAITALL) != (ssize_t)length) _exit(1);
    *payload = (struct reader){.at = bytes, .left = length};
}

pid_t standby_await(int socket) {
    union descriptors control;
    struct ucred sender;
    struct iovec data = {&(char){0}, 1};
    struct msghdr message = message_of(&data, &control);
    if (recvmsg(socket, &message, 0) != 1) return 0;
    memcpy(&sender, CMSG_DATA(&control.header), sizeof sender);
    return sender.pid;
}

bool standby_release(int socket, struct reader payload, const int descriptors[STANDBY_DESCRIPTORS]) {
    size_t length = payload.left, bytes = STANDBY_DESCRIPTORS * sizeof(int);
    union descriptors control = {
        .header = {.cmsg_len = CMSG_LEN(bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), descriptors, bytes);
    struct iovec data = {&length, sizeof length};
    struct msghdr message = message_of(&data, &control);
    return sendmsg(socket, &message, 0) == sizeof length && send(socket, payload.at, length, 0) == (ssize_t)length;
}
