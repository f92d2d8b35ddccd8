/* The VMM's side of userfaultfd and of Firecracker's handshake, and the passing of one descriptor. */
#pragma once

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum { HANDSHAKE_BYTES = 4096 };

union one_descriptor {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

static inline bool send_descriptor(int socket, const char *text, size_t length, int descriptor) {
    union one_descriptor control = {
        .header = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    struct iovec data = {(void *)text, length};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t)length;
}

/* Returns a userfaultfd that reports the faults of this memory, or -1. */
static inline int watch_faults(void *memory, size_t length, bool minor_too, int flags) {
    enum { NEW_USERFAULTFD = 0xAA00 };
    flags |= O_CLOEXEC | O_NONBLOCK;
    int device = open("/dev/userfaultfd", O_RDWR | O_CLOEXEC);
    int faults = device < 0 ? syscall(SYS_userfaultfd, flags) : ioctl(device, NEW_USERFAULTFD, flags);
    if (device >= 0) close(device);
    struct uffdio_api api = {UFFD_API, UFFD_FEATURE_EVENT_REMOVE | (minor_too ? UFFD_FEATURE_MINOR_SHMEM : 0), 0};
    struct uffdio_register range = {{(unsigned long)memory, length},
                                    UFFDIO_REGISTER_MODE_MISSING | (minor_too ? UFFDIO_REGISTER_MODE_MINOR : 0),
                                    0};
    return syscall(SYS_ioctl, faults, UFFDIO_API, &api) < 0 || syscall(SYS_ioctl, faults, UFFDIO_REGISTER, &range) < 0
               ? -1
               : faults;
}

static inline bool send_handshake(int socket, int faults, void *memory, size_t length, size_t page_bytes) {
    char text[256];
    int count =
        snprintf(text, sizeof text, "[{\"base_host_virt_addr\":%lu,\"size\":%zu,\"offset\":0,\"page_size\":%zu}]",
                 (unsigned long)memory, length, page_bytes);
    return send_descriptor(socket, text, count, faults);
}

static inline struct sockaddr_un socket_named(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, name, sizeof address.sun_path - 1);
    return address;
}
