package dev.ramet.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Stores a stream whose length a stranger has chosen. */
public final class BoundedCopy {
    private BoundedCopy() {}

    /** Returns the number of bytes. It throws the given exception before it would write more than the limit. */
    public static long toFile(InputStream in, Path file, long maxBytes, Supplier<IOException> tooLarge)
            throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            byte[] buffer = new byte[64 << 10];
            long copied = 0;
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                copied += count;
                if (copied > maxBytes) {
                    throw tooLarge.get();
                }
                out.write(buffer, 0, count);
            }
            return copied;
        }
    }
}
