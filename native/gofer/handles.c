/* The exports, and the sentry's handles in them. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lisafs.h"

/* A VM's mounts, and its disk. */
static struct export exports[33];
static size_t export_count;

/* Format 1: the version, the flags "r" and "s", the path, the pack and the subpath, each ending in a zero byte. */
static int read_export(const char *name, struct export *export) {
    enum { VERSION, FLAGS, PATH, PACK, SUBPATH, FIELDS };
    static char text[4 * PATH_MAX];
    char path[sizeof export->name + 8], *fields[FIELDS], *at = text;
    snprintf(path, sizeof path, "%s/export", name);
    SCOPED int file = open(path, O_RDONLY);
    memset(text, 0, sizeof text);
    if (file < 0 || read(file, text, sizeof text - FIELDS) < 0) return -ENOENT;
    for (int index = 0; index < FIELDS; at += strlen(at) + 1) fields[index++] = at;
    if (strcmp(fields[VERSION], "1") != 0) return -EIO;
    export->read_only = strchr(fields[FLAGS], 'r');
    export->setuid = strchr(fields[FLAGS], 's');
    strcpy(export->name, name);
    return tree_open(&export->tree, fields[PATH], fields[PACK], fields[SUBPATH]);
}

int export_named(const char *name, const struct export **export) {
    for (*export = exports; *export < exports + export_count; ++*export) {
        if (strcmp((*export)->name, name) == 0) return 0;
    }
    /* The VMM can write a folder beside these, and so must not get to name that. */
    bool is_ours = strcmp(name, "root") == 0 || strncmp(name, "share-", strlen("share-")) == 0;
    if (!is_ours || strlen(name) >= sizeof exports->name || export_count == COUNT(exports)) return -ENOENT;
    int result = read_export(name, &exports[export_count]);
    if (result == 0) exports[export_count].number = export_count + 1, export_count++;
    return result;
}

/* Free slots form a list. An id is a slot's index plus one. */
static struct slot {
    struct handle handle;
    bool used;
    size_t next_free;
} *slots;
static size_t slot_count, first_free;

uint64_t handle_add(struct handle handle) {
    enum { GROWTH = 1024, MAX_HANDLES = 1 << 20 };
    if (first_free == slot_count) {
        errno = EMFILE;
        if (slot_count == MAX_HANDLES || !(slots = realloc(slots, (slot_count + GROWTH) * sizeof *slots)))
            die("keep the sandbox's open files");
        for (int added = 0; added < GROWTH; added++, slot_count++)
            slots[slot_count] = (struct slot){.next_free = slot_count + 1};
    }
    size_t index = first_free;
    first_free = slots[index].next_free;
    slots[index] = (struct slot){.handle = handle, .used = true};
    return index + 1;
}

int handle_find(uint64_t id, struct handle *handle) {
    if (id - 1 >= slot_count || !slots[id - 1].used) return -EBADF;
    *handle = slots[id - 1].handle;
    return 0;
}

void handle_close(uint64_t id) {
    struct handle handle;
    if (handle_find(id, &handle) < 0) return;
    close_if_open(&handle.file);
    slots[id - 1] = (struct slot){.next_free = first_free};
    first_free = id - 1;
    if (handle.watch) changes_unwatch(handle.watch);
}

const struct handle *handle_watched_by(int watch, size_t *from) {
    while (*from < slot_count) {
        const struct handle *handle = &slots[(*from)++].handle;
        if (handle->watch == watch) return handle;
    }
    return NULL;
}

int take_handle(struct call *call, bool to_change, struct handle *handle) {
    if (handle_find(TAKE(call, uint64_t), handle) < 0) return -EBADF;
    if (!handle->export) return to_change ? -EROFS : -EOPNOTSUPP;
    return to_change && handle->export->read_only ? -EROFS : 0;
}
