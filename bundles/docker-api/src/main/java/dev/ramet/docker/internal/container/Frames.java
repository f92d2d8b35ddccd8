package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.docker.internal.http.Query;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;

/** Sends output as Docker does: bare from a terminal, and otherwise with a head before each piece that names its stream. */
record Frames(boolean terminal, boolean stdout, boolean stderr) {
    private static final int HEAD_BYTES = 8;
    private static final int INPUT_BYTES = 128 * 1024;

    static Frames askedBy(Query query, Container container) {
        return new Frames(container.hasTerminal(), query.flag("stdout"), query.flag("stderr"));
    }

    String contentType() {
        return terminal ? "application/vnd.docker.raw-stream" : "application/vnd.docker.multiplexed-stream";
    }

    boolean wants(Output output) {
        return output.stream() == Output.Stream.STDOUT ? stdout : stderr;
    }

    void copy(OutputReader from, OutputStream to) throws IOException {
        for (Optional<Output> output = from.next(); output.isPresent(); output = from.next()) {
            write(output.get(), to);
        }
    }

    void write(Output output, OutputStream to) throws IOException {
        int length = output.bytes().remaining();
        if (wants(output) && length > 0) {
            ByteBuffer frame = ByteBuffer.allocate(terminal ? length : HEAD_BYTES + length);
            if (!terminal) {
                frame.putInt((output.stream() == Output.Stream.STDOUT ? 1 : 2) << 24)
                        .putInt(length);
            }
            to.write(frame.put(output.bytes()).array());
            to.flush();
        }
    }

    /** Passes the client's input on, on a thread of its own, until the result is closed. */
    static Closeable pumpInput(InputStream from, Consumer<byte[]> to, Runnable atEnd) {
        return Thread.ofVirtual().name("docker input").start(() -> {
            byte[] buffer = new byte[INPUT_BYTES];
            try {
                try {
                    for (int count = from.read(buffer); count >= 0; count = from.read(buffer)) {
                        to.accept(Arrays.copyOf(buffer, count));
                    }
                } catch (IOException e) {
                    // A client that has gone has no more input either.
                }
                atEnd.run();
            } catch (RametException e) {
                // The command has ended.
            }
        })::interrupt;
    }
}
