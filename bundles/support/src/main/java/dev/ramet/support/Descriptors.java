package dev.ramet.support;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Keeps file descriptors in hand, so that running out of them fails one request and not the VMs that run. */
public final class Descriptors {
    private Descriptors() {}

    /** Throws unless this many more can be opened. */
    public static void require(int count) {
        try {
            open(count);
        } catch (IOException e) {
            throw new RametException(
                    RametException.Kind.EXHAUSTED,
                    "the daemon is out of file descriptors\nFix: remove some VMs, or raise its limit of open files",
                    e);
        }
    }

    private static void open(int count) throws IOException {
        if (count > 0) {
            try (RandomAccessFile _ = new RandomAccessFile("/dev/null", "r")) {
                open(count - 1);
            }
        }
    }
}
