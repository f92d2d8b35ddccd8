package dev.ramet.support;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Splits output that need not be text. */
public final class Lines {
    private Lines() {}

    /** Each has its line feed, except perhaps the last. None is empty. */
    public static List<byte[]> of(ByteBuffer bytes) {
        List<byte[]> lines = new ArrayList<>();
        for (int start = bytes.position(), at = start; at < bytes.limit(); at++) {
            if (bytes.get(at) == '\n' || at == bytes.limit() - 1) {
                byte[] line = new byte[at + 1 - start];
                bytes.get(start, line);
                lines.add(line);
                start = at + 1;
            }
        }
        return lines;
    }
}
