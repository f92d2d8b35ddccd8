/* Feeds the whole agent every kind of frame, whole and damaged, over a kernel that only pretends. */
#include <linux/fuse.h>
#include <sys/mman.h>

#define main agent_main
#include "../../agent/main.c"
#undef main
#include "../../agent/replay.h"
#include "fuzz.h"
#include "guest-kernel.h"

enum { BOOTS = 24, ROUNDS = 500, SHARES = 2, NODES = 3, MODULE_PIECE_BYTES = 64 };

/* Shared with the boots, each of which is a process. */
static struct {
    unsigned long frames, succeeded[FORGET + 1];
} *totals;

static uint64_t last_unique;

/* These boots name no mailbox. */
void conduct(const char *mailbox UNUSED) { abort(); }

static void add_path(void) { add_text(ANY_TEXT("/data", "/etc/app/file", "/dev/vdd", "/", "file")); }

static void add_identity(void) {
    add_number(rand(), 8);
    add_run('s', 64);
    add_text("clone");
    for (int i = 0; i < IDENTITY_FILES; i++) add_text("content\n");
}

static void add_ports(void) {
    int count = rand() % 3;
    add_number(count, 4);
    while (count-- > 0) add_number(ANY_NUMBER(80, 65535, 65536 + 53, 65536 + 65535), 4);
}

static void add_network(void) {
    int nics = ANY_NUMBER(0, 1, 1, 2, 8, 9);
    add_number(nics, 1);
    while (nics-- > 0) {
        add_run(2, 6);
        add_number(ANY_NUMBER(0, 24, 32), 1);
        add_number(rand() % 2, 1);
        add_number(rand(), 8);
        add_number(1500, 4);
        add_run(ANY_NUMBER(0, 0xfd), 16);
    }
    add_ports();
    add_ports();
}

static void add_mount(void) {
    add_number(rand() % SHARES, 4);
    add_number(rand() % 32, 1);
    add_text(ANY_TEXT("", "ext4"));
    add_path();
    add_text("noatime");
    add_path();
    add_text(ANY_TEXT("", "app", "1000:staff"));
}

static void add_module_piece(void) {
    static unsigned piece;
    add_number(piece++ % 3 * MODULE_PIECE_BYTES, 8);
    add_number(3 * MODULE_PIECE_BYTES, 8);
    add_run('m', MODULE_PIECE_BYTES);
}

static void add_open(void) {
    int kind = rand() % (KIND_UNFROZEN + 1), words = 1 + rand() % 4;
    add_run(0, 16);
    add_number(kind, 1);
    add_number(rand(), 1);
    add_number(rand() % 100, 8);
    if (kind == KIND_TCP || kind == KIND_ACCEPT) return;
    add_path();
    add_text(ANY_TEXT("", "root", "app", "app:staff", "1000:50", "4294967295", ":"));
    add_number(words, 4);
    add_text(ANY_TEXT("sh", "pack", "unpack", "unpack", "hooks"));
    if (words > 1) add_path();
    if (words > 2) add_text(ANY_TEXT("copy", "into", "owned"));
    if (words > 3) add_text("app");
    add_number(1, 4);
    add_text(ANY_TEXT("HOME=/", "A=b"));
}

static void add_fuse_message(void) {
    bool notice = one_in(4);
    add_number(32, 4);
    add_number(notice ? FUSE_NOTIFY_INVAL_INODE : ANY_NUMBER(0, -ENOENT, INT32_MIN), 4);
    add_number(notice ? 0 : last_unique - 2 * (rand() % 4), 8);
    add_number(1 + rand() % NODES, 8);
    add_run(0, 8);
}

static void add_change(void) {
    add_number(rand() % 64, 1);
    add_number(1, 8);
    add_text(ANY_TEXT("", "src/main"));
    add_text(ANY_TEXT("", "file", "file"));
}

static void add_fields(enum frame_type type) {
    switch (type) {
    case CONFIGURE:
    case RESTORE:
    case RENEW:
        add_identity();
        return add_network();
    case READDRESS:
        return add_network();
    case MOUNT:
        return add_mount();
    case LOAD_MODULE:
        return add_module_piece();
    case OPEN:
        return add_open();
    case SHARE_ANSWER:
    case SHARE_IN_ORDER:
        return add_fuse_message();
    case SHARE_REPLAY:
        return add_change();
    case SHARE_HINT:
        add_number(1 + rand() % NODES, 8);
        return add_run(0, sizeof(struct fuse_attr_out));
    case RENEW_KEYS:
        return add_text("0123456789abcdef0123456789abcdef");
    case REPLACE_HOST_KEYS:
    case SET_SYSCTLS:
        for (int pairs = rand() % 3; pairs > 0; pairs--) add_path(), add_text("1");
        return;
    case EXPOSE:
        add_path();
        add_path();
        return add_number(rand() % 2, 1);
    default:
        add_number(rand() % 4, 8);
        return add_number(rand() % 66, 8);
    }
}

/* The kernel's own requests are whole. */
static ssize_t fuse_request(void *buffer, size_t size UNUSED) {
    if (one_in(2)) return -1;
    struct fuse_in_header *header = buffer;
    uint32_t opcode = ANY_NUMBER(FUSE_LOOKUP, FUSE_LOOKUP, FUSE_GETATTR, FUSE_SETATTR, FUSE_FLUSH, FUSE_GETXATTR,
                                 FUSE_SETLKW, FUSE_READ, FUSE_WRITE, FUSE_RELEASE, FUSE_FORGET, FUSE_UNLINK);
    size_t length = opcode == FUSE_WRITE && one_in(8) ? 70000 : 160;
    memset(buffer, 0, length);
    *header = (struct fuse_in_header){.len = length, opcode, last_unique += 2, 1 + rand() % NODES};
    if (opcode == FUSE_GETXATTR) strcpy((char *)(header + 1) + sizeof(struct fuse_getxattr_in), "security.capability");
    return length;
}

static void send_frame(enum frame_type type) {
    sample.length = 0;
    add_fields(type);
    damage();
    uint8_t *bytes = exact_copy();
    struct reader fields = {.at = bytes, .left = sample.length};
    bool is_request = type != HELLO && (type < OPEN || type >= REPLACE_HOST_KEYS);
    /* The helper that reads these is a child, which gets none of the agent's messages here. */
    if (type == SHARE_REPLAY) replay(-1, "/run/mounts/1", &(struct reader){.at = bytes, .left = sample.length});
    handle(type, is_request ? last_request + 1 : (uint64_t)rand() % (type >= SHARE_ATTACH ? SHARES : 6), &fields);
    free(bytes);
    totals->frames++;
    bool failed = is_request && outcome_of(last_request).failure;
    totals->succeeded[type] += !failed;
    if (type == LOAD_MODULE && failed) CHECK(!module_file_exists);
}

/* Leaves the reply to this request in `sample`. */
static void ask(enum frame_type type, uint64_t id) {
    sample.length = 0;
    link_discard_unsent();
    handle(type, id, &(struct reader){.at = sample.bytes});
    sent_to_host = add;
    link_flush();
    sent_to_host = NULL;
}

/* A host repeats all that was unanswered when the link broke, and must hear of each what it would have heard. */
static void repeat_requests(void) {
    enum { FAILED_AT = 1 + HEADER_BYTES, VALUE_AT = FAILED_AT + 1 };
    for (int connection = 0; connection < 2; connection++) {
        ask(FORGET + 1, 1);
        CHECK(sample.bytes[FAILED_AT] && memmem(sample.bytes, sample.length, "too old", 7));
        ask(CONTROL_KEPT, 2);
        CHECK(!sample.bytes[FAILED_AT] && sample.bytes[VALUE_AT] == REFUSAL_NOT_FOUND);
        ask(THAW, 3);
        CHECK(sample.bytes[FAILED_AT] && memmem(sample.bytes, sample.length, "malformed", 9));
    }
}

static void live(void) {
    watch_signals();
    identity_init();
    launch_init();
    workload_init();
    for (int round = 0; round < ROUNDS; round++) {
        faulty = one_in(4);
        enum frame_type type = one_in(3) ? ANY_NUMBER(OPEN, CLOSE, SHARE_ATTACH, SHARE_ANSWER, SHARE_ANSWER, SHARE_HINT)
                               : one_in(40) ? FORGET
                                            : 1u + rand() % KEEP_CONNECTIONS;
        /* Half of a life is spent without a system. */
        if (type != BOOT_SYSTEM || round > ROUNDS / 2) send_frame(type);
        events_collect(0);
        take_signal();
        shares_pump();
        channels_pump();
        link_discard_unsent();
    }
}

int main(void) {
    fuzz_begin();
    totals = mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    read_fuse = fuse_request;
    in_child(repeat_requests);
    for (int boot = 0; boot < BOOTS; boot++) in_child(live);
    /* Otherwise the samples no longer follow the protocol. This kernel has no processes to prepare. */
    for (int type = HELLO; type <= KEEP_CONNECTIONS; type++)
        CHECK(totals->succeeded[type] > 10 || type == PREPARE_CLONES ||
              (type > SHARE_REPLAY && type < REPLACE_HOST_KEYS));
    fuzz_end(totals->frames);
}
