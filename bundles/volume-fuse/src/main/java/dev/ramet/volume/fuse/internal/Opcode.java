package dev.ramet.volume.fuse.internal;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The requests that are served. Others are answered with ENOSYS, which for OPENDIR makes the kernel stop asking. */
enum Opcode {
    LOOKUP(1, Effect.NONE),
    FORGET(2, Effect.NONE),
    GETATTR(3, Effect.NONE),
    SETATTR(4, Effect.ON_FILE),
    READLINK(5, Effect.NONE),
    SYMLINK(6, Effect.ON_NAMES),
    MKNOD(8, Effect.ON_NAMES),
    MKDIR(9, Effect.ON_NAMES),
    UNLINK(10, Effect.ON_NAMES),
    RMDIR(11, Effect.ON_NAMES),
    RENAME(12, Effect.ON_NAMES),
    LINK(13, Effect.ON_NAMES),
    OPEN(14, Effect.NONE),
    READ(15, Effect.NONE),
    WRITE(16, Effect.ON_FILE),
    STATFS(17, Effect.NONE),
    RELEASE(18, Effect.CLOSES),
    FSYNC(20, Effect.NONE),
    SETXATTR(21, Effect.ON_FILE),
    GETXATTR(22, Effect.NONE),
    LISTXATTR(23, Effect.NONE),
    REMOVEXATTR(24, Effect.ON_FILE),
    FLUSH(25, Effect.CLOSES),
    INIT(26, Effect.NONE),
    READDIR(28, Effect.NONE),
    FSYNCDIR(30, Effect.NONE),
    GETLK(31, Effect.NONE),
    SETLK(32, Effect.NONE),
    SETLKW(33, Effect.NONE),
    CREATE(35, Effect.ON_NAMES),
    INTERRUPT(36, Effect.NONE),
    BATCH_FORGET(42, Effect.NONE),
    FALLOCATE(43, Effect.ON_FILE),
    READDIRPLUS(44, Effect.NONE),
    RENAME2(45, Effect.ON_NAMES),
    LSEEK(46, Effect.NONE),
    OTHER(-1, Effect.NONE);

    /** What a request does to the host, and so which of the host's reports are its own doing. */
    enum Effect {
        NONE,
        CLOSES,
        ON_FILE,
        ON_NAMES;

        boolean writes() {
            return this == ON_FILE || this == ON_NAMES;
        }
    }

    private static final Map<Integer, Opcode> BY_CODE =
            Stream.of(values()).collect(Collectors.toMap(opcode -> opcode.code, opcode -> opcode));

    final int code;
    final Effect effect;

    Opcode(int code, Effect effect) {
        this.code = code;
        this.effect = effect;
    }

    static Opcode of(int code) {
        return BY_CODE.getOrDefault(code, OTHER);
    }
}
