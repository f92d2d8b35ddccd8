package dev.ramet.api.vm;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Some bytes that a command wrote. With a terminal, all of them are standard output. */
public final class Output {
    /** Which stream. */
    public enum Stream {
        STDOUT,
        STDERR
    }

    private final Stream stream;
    private final ByteBuffer bytes;
    private final @Nullable Instant time;

    public Output(Stream stream, ByteBuffer bytes) {
        this(stream, bytes, null);
    }

    public Output(Stream stream, ByteBuffer bytes, @Nullable Instant time) {
        this.time = time;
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

    /** When the host received them. Only output from a log has a time, and not what Ramet 0.1.0 logged. */
    public Optional<Instant> time() {
        return Optional.ofNullable(time);
    }

    /** Other bytes, of the same stream and time. */
    public Output with(ByteBuffer others) {
        return new Output(stream, others, time);
    }
}
