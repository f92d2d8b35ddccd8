package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import java.util.Optional;

/**
 * Answers the agent while it acts out a change, so that the guest's kernel raises the event and nothing happens on the host.
 * Such requests bear special group ids. The files that they are given are ghosts, which nobody may cache.
 */
final class Pretence {
    private static final int ABSENT = 0xFFFFFFF0;
    private static final int FOLDER = 0xFFFFFFF2;
    private static final long GHOST = 1L << 62;

    private Pretence() {}

    static boolean concerns(Request request) {
        return (request.node & GHOST) != 0
                || (request.group >= ABSENT
                        && request.group <= FOLDER
                        && switch (request.opcode) {
                            case LOOKUP, MKNOD, MKDIR, UNLINK, RMDIR, SETATTR, OPEN -> true;
                            default -> false;
                        });
    }

    /** Empty if the file's true attributes are the answer. */
    static Optional<Struct> answer(Request request) throws SystemError {
        boolean onGhost = (request.node & GHOST) != 0;
        return switch (request.opcode) {
            case LOOKUP, MKNOD, MKDIR -> {
                if (onGhost || (request.opcode == Opcode.LOOKUP && request.group == ABSENT)) {
                    throw new SystemError(onGhost ? SystemError.ESTALE : SystemError.ENOENT);
                }
                long id = GHOST
                        | request.unique << 1
                        | (request.opcode == Opcode.MKDIR || request.group == FOLDER ? 1 : 0);
                yield Optional.of(new Struct().u64(id).zeros(32).then(fields(id)));
            }
            case GETATTR, SETATTR ->
                onGhost ? Optional.of(new Struct().zeros(16).then(fields(request.node))) : Optional.empty();
            case OPEN ->
                Optional.of(new Struct().u64(0).u32(FileOperations.KEEP_CACHE).u32(0));
            case UNLINK, RMDIR, RELEASE, FLUSH -> Optional.of(new Struct());
            default -> throw new SystemError(SystemError.ESTALE);
        };
    }

    private static Struct fields(long id) {
        return new Struct()
                .u64(id)
                .zeros(52)
                .u32(((id & 1) == 0 ? FileStatus.REGULAR : FileStatus.FOLDER) | 0755)
                .u32(1)
                .zeros(20);
    }
}
