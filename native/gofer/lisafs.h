/* LISAFS, the protocol between gVisor's sentry and a gofer. The sentry is not trusted. */
#pragma once

#include "tree.h"

enum { MAX_MESSAGE_BYTES = 256 * 1024, MAX_DONATED = 2 };

enum message_type {
    ERROR = 0,
    MOUNT = 1,
    CHANNEL = 2,
    FSTAT = 3,
    SET_STAT = 4,
    WALK = 5,
    WALK_STAT = 6,
    OPEN_AT = 7,
    OPEN_CREATE_AT = 8,
    CLOSE = 9,
    FSYNC = 10,
    PWRITE = 11,
    PREAD = 12,
    MKDIR_AT = 13,
    MKNOD_AT = 14,
    SYMLINK_AT = 15,
    LINK_AT = 16,
    FSTATFS = 17,
    FALLOCATE = 18,
    READ_LINK_AT = 19,
    CONNECT = 21,
    UNLINK_AT = 22,
    RENAME_AT = 23,
    GETDENTS = 24,
    GET_XATTR = 25,
    SET_XATTR = 26,
    LIST_XATTR = 27,
    REMOVE_XATTR = 28,
    BIND_AT = 29,
    RENAME_AT2 = 33,
    MESSAGE_TYPES
};

/* One of the sentry's mounts. */
struct connection {
    int socket;
    /* Whether the sentry takes it that nothing else changes these files, and so may cache their bytes. */
    bool exclusive;
    bool has_channel;
};

/* A request, and its reply. */
struct call {
    struct connection *connection;
    const uint8_t *request;
    size_t left;
    bool malformed;
    uint8_t *reply;
    size_t length;
    /* Descriptors that go with the reply, and are then closed. */
    int donated[MAX_DONATED], donations;
};

/* Zeros, once the request has ended. */
void take(struct call *call, void *bytes, size_t count);
#define TAKE(call, type)                  \
    ({                                    \
        type taken;                       \
        take(call, &taken, sizeof taken); \
        taken;                            \
    })
/* Returns the text's length. One that is too long, or holds a zero byte, makes the request malformed. */
size_t take_text(struct call *call, char *text, size_t size);
bool has_room(const struct call *call, size_t count);
void put(struct call *call, const void *bytes, size_t count);
#define PUT(call, type, value) put(call, &(type){value}, sizeof(type))
void put_text(struct call *call, const void *text, size_t length);

/* A tree that the daemon offers to the sandbox. */
struct export {
    struct tree tree;
    char name[32];
    unsigned number;
    bool read_only, setuid;
};

/* Finds the one that the file NAME/export describes. */
int export_named(const char *name, const struct export **export);

/* What the sentry holds: a place in a tree, or an open file. The root of a mount has no export, and lists nothing. */
struct handle {
    int file;
    mode_t type;
    bool is_open;
    const struct export *export;
    /* Its number with inotify, or zero. */
    int watch;
};

/* Takes the descriptor over. Returns the handle's id. */
uint64_t handle_add(struct handle handle);
int handle_find(uint64_t id, struct handle *handle);
void handle_close(uint64_t id);
/* The next such handle. `from` starts at zero, and is moved on. */
const struct handle *handle_watched_by(int watch, size_t *from);
/* Fails unless the handle is in an export, and if `to_change` one that may be written. */
int take_handle(struct call *call, bool to_change, struct handle *handle);

/* shared/pretence.h says what the reports are. A file that cannot be watched gets the number zero. */
void changes_report_to(int socket);
int changes_watch(int file);
void changes_unwatch(int watch);
/* The guest itself is about to make or remove this name. */
void changes_expect(const struct handle *folder, const char *name);

int put_status(struct call *call, const struct handle *handle);
/* Takes the descriptor over, and makes a handle of it. */
int put_inode(struct call *call, const struct export *export, int file);

/* Each carries one type of request out. */
typedef int operation(struct call *call);
operation serve_mount, serve_channel, serve_walk, serve_walk_stat, serve_getdents, serve_open_create, serve_mkdir,
    serve_mknod, serve_symlink, serve_link, serve_unlink, serve_rename, serve_read_link;
operation serve_open, serve_close, serve_read, serve_write, serve_sync, serve_allocate;
operation serve_stat, serve_set_stat, serve_statfs, serve_get_xattr, serve_set_xattr, serve_list_xattr,
    serve_remove_xattr;

/* Opens what a handle stands for, and puts the new handle in the reply. */
int put_open(struct call *call, const struct handle *place, uint32_t flags);

/* Returns the type of the reply. One request is carried out at a time. */
enum message_type answer(struct call *call, unsigned type);
/* Lets other requests be carried out during a long wait. */
void let_others_in(bool now);

/* Serves a struct connection for good. */
void *serve_socket(void *connection);
