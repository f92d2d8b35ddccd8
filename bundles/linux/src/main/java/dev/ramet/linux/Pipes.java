package dev.ramet.linux;

import java.io.IOException;
import java.nio.file.Path;

/** The pipes between the daemon and its children. */
public final class Pipes {
    private static final int O_NONBLOCK = 0x800;
    private static final int F_SETPIPE_SZ = 1031;

    /** The most that an ordinary user gets. */
    private static final int LARGE_BYTES = 1 << 20;

    private Pipes() {}

    /** With the usual 64 KiB, a writer and a child that both compute take turns. Returns whether the kernel agreed. */
    public static boolean enlargeInputOf(Process child) {
        try (Libc.Descriptor pipe = Libc.open(Path.of("/proc/" + child.pid() + "/fd/0"), Libc.O_WRONLY | O_NONBLOCK)) {
            return Libc.syscall(Calls.FCNTL, pipe.number(), F_SETPIPE_SZ, LARGE_BYTES, 0) >= 0;
        } catch (IOException ended) {
            return false;
        }
    }
}
