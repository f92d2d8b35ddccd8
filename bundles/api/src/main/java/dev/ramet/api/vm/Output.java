package dev.ramet.api.vm;

import java.nio.ByteBuffer;

/** Some bytes that a command wrote. With a terminal, all of them are standard output. */
public final class Output {
    /** Which stream. */
    public enum Stream {
        STDOUT,
        STDERR
    }

    private final Stream stream;
    private final ByteBuffer bytes;

    public Output(Stream stream, ByteBuffer bytes) {
        this.stream = stream;
        this.bytes = bytes;
    }

    public Stream stream() {
        return stream;
    }

    /** A fresh view on each call. */
    public ByteBuffer bytes() {
        return bytes.slice();
    }
}
