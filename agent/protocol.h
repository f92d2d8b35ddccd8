/* The guest link, version 1. docs/architecture.md describes it; FrameType.java is the host's side. */
#pragma once

enum {
    PROTOCOL_VERSION = 1,
    MAIN_CHANNEL = 1,
    WINDOW_BYTES = 256 * 1024,
    CHUNK_BYTES = 30 * 1024,
    MAX_INCOMING_BYTES = 4 * 1024 * 1024,
    HEADER_BYTES = 13,
    BLOCK_BYTES = 4096,
    FILE_PIECE_BYTES = 240 * 1024,
};

enum { FRAME_END = 0xC0, FRAME_ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD, ESCAPED_BLOCK = 0xDE };

enum frame_type {
    HELLO = 1,
    /* Requests: each gets one REPLY. */
    CONFIGURE = 2,
    RESTORE = 3,
    FREEZE = 4,
    THAW = 5,
    SIGNAL = 6,
    SYNC = 7,
    FREEZE_DISK = 8,
    RENEW_KEYS = 9,
    PREPARE = 10,
    MOUNT_IMAGE = 11,
    RENEW = 12,
    READDRESS = 13,
    MOUNT = 14,
    LOAD_MODULE = 15,
    REPLACE_HOST_KEYS = 32,
    BOOT_SYSTEM = 33,
    SET_SYSCTLS = 34,
    EXPOSE = 35,
    PREPARE_CLONES = 36,
    KEEP_CONNECTIONS = 37,
    DESCRIBE_KEPT = 38,
    CONTROL_KEPT = 39,
    TRUST = 40,
    FORGET = 48,
    /* To a channel. */
    OPEN = 16,
    ATTACH = 17,
    INPUT = 18,
    INPUT_END = 19,
    OUTPUT_ACK = 20,
    RESIZE = 21,
    CLOSE = 22,
    /* To a shared folder. */
    SHARE_ATTACH = 23,
    SHARE_ANSWER = 24,
    SHARE_IN_ORDER = 25,
    SHARE_HINT = 26,
    SHARE_REPLAY = 27,
    /* From the agent. */
    WELCOME = 64,
    REPLY = 65,
    STARTED = 66,
    OUTPUT = 67,
    INPUT_ACK = 68,
    EXIT = 69,
    SHARE_REQUEST = 70,
};

enum channel_kind {
    KIND_MAIN = 0,
    KIND_EXEC = 1,
    KIND_VM_EXEC = 2,
    KIND_TCP = 3,
    KIND_ACCEPT = 4,
    KIND_UNFROZEN = 5,
    KIND_KEPT = 6,   /* a note, and then the fields of a KIND_EXEC */
    KIND_FOLLOW = 7, /* the output of a kept command */
    KIND_FEED = 8,   /* input for a kept command */
    KIND_DIAL = 9,   /* KIND_TCP to any address of the guest, which starts only once it is connected */
};

enum kept_action { KEPT_SIGNAL = 0, KEPT_RESIZE = 1, KEPT_CLOSE_INPUT = 2 };

/* In place of a status. Refusals.java has the kinds of error that they stand for. */
enum refusal {
    REFUSAL_FAILED = 1,
    REFUSAL_NOT_FOUND = 2,
    REFUSAL_CONFLICT = 3,
    REFUSAL_INVALID = 4,
    REFUSAL_FORBIDDEN = 5,
    REFUSAL_UNSUPPORTED = 6,
    REFUSAL_UNAVAILABLE = 7,
    REFUSAL_EXHAUSTED = 8,
};

/* Where KIND_ACCEPT listens: 127.82.77.84, which nothing else in a guest is likely to use. */
#define RELAY_ADDRESS 0x7F524D54u

enum mount_flag {
    MOUNT_READ_ONLY = 1,
    MOUNT_SETUID = 2,
    MOUNT_DEVICES = 4,
    MOUNT_FILE = 8,
    MOUNT_VOLUME = 16,
    MOUNT_NO_COPY = 32,
    MOUNT_FIRST_START = 64,
    MOUNT_SEAL_ROOT = 128 /* makes the target, a working directory, and then the root read-only */
};

/* What a restored guest has from its source that only the host can renew. */
enum inherited_item { RSA_KEY = 1, ECDSA_KEY = 2, ED25519_KEY = 4, HOST_KEYS = 7, RESTORE_HOOKS = 8, STALE_TRUST = 16 };

/* A replayed change. While a request bears one of these group ids, the host only pretends to carry it out. */
enum change {
    CHANGE_MADE = 1,
    CHANGE_REMOVED = 2,
    CHANGE_WRITTEN = 4,
    CHANGE_CLOSED = 8,
    CHANGE_ATTRIBUTES = 16,
    CHANGE_FOLDER = 32
};
#define PRETEND_ABSENT 0xFFFFFFF0u
#define PRETEND_FILE 0xFFFFFFF1u
#define PRETEND_FOLDER 0xFFFFFFF2u

enum channel_flag {
    FLAG_TERMINAL = 1,
    FLAG_INPUT = 2,
    FLAG_PRIVILEGED = 4,
    FLAG_DETACHED = 8,
    FLAG_MAKE_DIRECTORY = 16,
    FLAG_TRACE = 32,
    FLAG_REHEARSAL = 64,
    FLAG_BUILT_IN = 128,
};

enum exit_kind { EXIT_EXITED = 0, EXIT_NOT_STARTED = 1, EXIT_REBOOT = 2, EXIT_UNKNOWN_CHANNEL = 3 };

enum { STATUS_REFUSED = 125, STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };
