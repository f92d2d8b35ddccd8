/*
 * Sends the gofer a hostile sentry's requests, on real files: a writable folder, a read-only one, and a copy of a
 * damaged pack. Each has links to a folder outside, which must be neither seen nor changed.
 */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../gofer/lisafs.h"
#include "fuzz.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { SANDBOXES = 25, REQUESTS = 2000, HANDLES = 24, FIRST_HANDLE = 1 };

static const char SECRET[] = "no guest may read this";
static struct connection connection = {.socket = -1, .has_channel = true};
static uint8_t reply[MAX_MESSAGE_BYTES];

void die(const char *step) { check_failed(__FILE__, __LINE__, step); }
void start_thread(void *(*work)(void *), void *argument) { die("start a thread"); }

static void make_file(const char *path, const void *bytes, size_t length) {
    SCOPED int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    CHECK(write(file, bytes, length) == (ssize_t)length);
}

static void make_tree(const char *folder) {
    CHECK(mkdir(folder, 0755) == 0 && chdir(folder) == 0 && mkdir("a", 0755) == 0 && mkfifo("pipe", 0644) == 0);
    make_file("file", "text", 4);
    CHECK(link("file", "a/b") == 0 && symlink("../outside", "out") == 0 && symlink("../../outside/file", "a/out") == 0);
    CHECK(chdir("..") == 0);
}

static void make_export(const char *name, const char *flags, const char *path, const char *pack) {
    sample.length = 0;
    for (const char **field = (const char *[]){"1", flags, path, pack, "", NULL}; *field; field++) add_text(*field);
    CHECK(mkdir(name, 0755) == 0 && chdir(name) == 0);
    make_file("export", sample.bytes, sample.length);
    CHECK(chdir("..") == 0);
}

static void make_damaged_pack(void) {
    struct tree tree;
    SCOPED int pack = open("pack", O_RDWR | O_CREAT, 0600);
    CHECK(tree_open(&tree, "writable", "", "") == 0 && tree_pack(&tree, pack, &(struct stat){0}) == 0);
    sample.length = pread(pack, sample.bytes, sizeof sample.bytes, 0);
    damage();
    make_file("pack", sample.bytes, sample.length);
}

static void add_name(const char *name) {
    add_number(strlen(name), 2);
    add(name, strlen(name));
}

static const char *any_name(void) {
    return ANY_TEXT("a", "a", "b", "c", "file", "file", "out", "out", "pipe", "..", ".", "", "outside", "../outside");
}

/* h: a handle; n: a name; t: a link's target; x: an attribute; m: a mode; f: flags; 1, 2: that count; 4, 8: numbers. */
static const char *const FIELDS[MESSAGE_TYPES] = {[FSTAT] = "h",         [SET_STAT] = "hfm4488888",
                                                  [WALK] = "h1n",        [WALK_STAT] = "h2nn",
                                                  [OPEN_AT] = "hf",      [OPEN_CREATE_AT] = "h44m4fn",
                                                  [CLOSE] = "1h",        [FSYNC] = "1h",
                                                  [PWRITE] = "8h4888",   [PREAD] = "8h4",
                                                  [MKDIR_AT] = "h44m4n", [MKNOD_AT] = "h44m48n",
                                                  [LINK_AT] = "hhn",     [SYMLINK_AT] = "h44nt",
                                                  [FSTATFS] = "h",       [FALLOCATE] = "h888",
                                                  [READ_LINK_AT] = "h",  [UNLINK_AT] = "hfn",
                                                  [RENAME_AT] = "hhnn",  [GETDENTS] = "h4",
                                                  [GET_XATTR] = "h4x",   [SET_XATTR] = "h4xn",
                                                  [LIST_XATTR] = "h8",   [REMOVE_XATTR] = "hx",
                                                  [RENAME_AT2] = "hhnnf"};

static void add_field(char kind) {
    switch (kind) {
    case 'h':
        return add_number(FIRST_HANDLE + 1 + rand() % HANDLES, 8);
    case 'n':
        return add_name(any_name());
    case 't':
        return add_name(ANY_TEXT("../outside", "../outside/file", "../../outside", "../fixed/file", "file"));
    case 'x':
        return add_name(ANY_TEXT("user.a", "user.ramet.node", "user.ramet.owner", "security.capability"));
    case 'm':
        return add_number(ANY_NUMBER(0644, 0755, 06755, S_IFREG | 04755, S_IFCHR | 0666, S_IFBLK | 0666), 4);
    case 'f':
        return add_number(ANY_NUMBER(0, 0, O_RDWR, O_RDWR, O_WRONLY | O_TRUNC, 4, AT_REMOVEDIR, 0x1a, 0x27a), 4);
    case '1':
    case '2':
        return add_number(kind - '0', 2);
    default:
        return add_number(ANY_NUMBER(0, 0, 1, 24, 24, UINT32_MAX), kind - '0');
    }
}

static bool ask(unsigned type) {
    uint8_t *request = exact_copy();
    struct call call = {.connection = &connection, .request = request, .left = sample.length, .reply = reply};
    bool served = answer(&call, type) != ERROR;
    CHECK(!memmem(reply, call.length, SECRET, strlen(SECRET)));
    while (call.donations > 0) {
        char start[sizeof SECRET] = {0};
        SCOPED int given = call.donated[--call.donations];
        CHECK(pread(given, start, strlen(SECRET), 0) < 0 || strcmp(start, SECRET) != 0);
    }
    free(request);
    sample.length = 0;
    return served;
}

static void send_requests(void) {
    int served = 0;
    sample.length = 0;
    CHECK(ask(MOUNT));
    for (int round = 0; round < REQUESTS; round++) {
        /* Keeps the handles that requests name in use, and some of them at the top of each tree. */
        handle_close(FIRST_HANDLE + 1 + rand() % (8 * HANDLES));
        if (one_in(8)) {
            add_number(FIRST_HANDLE, 8);
            add_number(1, 2);
            add_name(ANY_TEXT("root", "share-1", "share-2", "outside", "share-1/.."));
            ask(WALK);
        }
        unsigned type = one_in(4) ? ANY_NUMBER(WALK, WALK, OPEN_AT) : (unsigned)rand() % (MESSAGE_TYPES + 1);
        if (type == MOUNT) continue;
        for (const char *kind = type < MESSAGE_TYPES ? FIELDS[type] : NULL; kind && *kind; kind++) add_field(*kind);
        /* A damaged target could lead out of the fuzzer's own folder. */
        if (type != SYMLINK_AT) damage();
        served += ask(type);
    }
    CHECK(served > REQUESTS / 50);
}

static uint64_t fingerprint;

static int note_state(const char *path, const struct stat *file, int kind, struct FTW *place) {
    fingerprint += file->st_ino * (file->st_ctim.tv_sec * 1000000000ull + file->st_ctim.tv_nsec);
    return 0;
}

static uint64_t state_of_what_is_guarded(void) {
    fingerprint = 0;
    CHECK(nftw("outside", note_state, 8, FTW_PHYS) == 0 && nftw("fixed", note_state, 8, FTW_PHYS) == 0);
    return fingerprint;
}

static int check_harmless(const char *path, const struct stat *file, int kind, struct FTW *place) {
    CHECK(!S_ISBLK(file->st_mode) && file->st_rdev == 0);
    CHECK(!S_ISREG(file->st_mode) || !(file->st_mode & (S_ISUID | S_ISGID)));
    return 0;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
    return remove(path), 0;
}

/* Empty, and zero, until they are made. */
static char sandbox_folder[32];
static uint64_t guarded_state;

void input_ended(void) {
    if (guarded_state)
        CHECK(state_of_what_is_guarded() == guarded_state && nftw("writable", check_harmless, 8, FTW_PHYS) == 0);
    if (*sandbox_folder && chdir("..") == 0) nftw(sandbox_folder, remove_entry, 8, FTW_PHYS | FTW_DEPTH);
}

static void run_sandbox(void) {
    CHECK(mkdtemp(strcpy(sandbox_folder, "sandbox-XXXXXX")) && chdir(sandbox_folder) == 0 &&
          mkdir("outside", 0755) == 0);
    make_file("outside/file", SECRET, strlen(SECRET));
    make_tree("writable");
    make_tree("fixed");
    make_damaged_pack();
    make_export("root", "", "copy", "pack");
    make_export("share-1", "", "writable", "");
    make_export("share-2", "r", "fixed", "");
    guarded_state = state_of_what_is_guarded();
    send_requests();
    input_ended();
}

/* It works in folders beside the program. */
int main(int count, char **arguments) {
    struct rlimit files;
    *strrchr(*arguments, '/') = '\0';
    CHECK(chdir(*arguments) == 0 && getrlimit(RLIMIT_NOFILE, &files) == 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    signal(SIGXFSZ, SIG_IGN);
    for (int sandbox = 0, status; sandbox < SANDBOXES; sandbox++) {
        srand(atoi(getenv("FUZZ_SEED") ?: "1") * SANDBOXES + sandbox);
        connection.exclusive = one_in(2);
        if (fork() == 0) run_sandbox(), really_exit(0);
        CHECK(wait(&status) > 0 && status == 0);
    }
    fuzz_end(SANDBOXES * REQUESTS);
}
