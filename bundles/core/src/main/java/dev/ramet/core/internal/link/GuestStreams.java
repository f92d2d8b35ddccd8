package dev.ramet.core.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.support.ChunkStream;
import dev.ramet.support.RawText;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** The agent's end of a copy, as streams. If it fails, its own reason is thrown in place of the broken stream's. */
public final class GuestStreams implements AutoCloseable {
    /** The agent gave up, for this reason. */
    public static final class Refused extends IOException {
        private final int status;
        private final String reason;

        Refused(int status, String reason) {
            super("in the guest: " + reason);
            this.status = status;
            this.reason = reason;
        }

        /** For a built-in whose status is one of the {@link Refusals}. */
        RametException withKind() {
            return new RametException(
                    Refusals.kindOf(status),
                    reason.isEmpty() ? "in the guest: the work ended with status " + status : reason,
                    null);
        }
    }

    private static final int BUFFER_BYTES = 240 * 1024;
    private static final int MAX_COMPLAINT = 2000;

    private final Attachment attachment;
    private final StringBuilder complaint = new StringBuilder();
    private final CountDownLatch ended = new CountDownLatch(1);

    public GuestStreams(Attachment attachment) {
        this.attachment = attachment;
    }

    public InputStream output() {
        return new ChunkStream(this::next);
    }

    /** The agent says nothing while it takes input, unless it gives up. */
    public OutputStream input() {
        Thread.ofVirtual().start(() -> {
            try {
                drain();
            } catch (IOException | RametException e) {
                // The writer finds it out too.
            } finally {
                ended.countDown();
            }
        });
        OutputStream direct = new OutputStream() {
            private long offset;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                if (ended.getCount() == 0) {
                    requireSuccess();
                }
                attachment.write(offset, Arrays.copyOfRange(bytes, start, start + length));
                offset += length;
            }

            @Override
            public void close() throws IOException {
                attachment.closeInput();
                try {
                    ended.await();
                } catch (InterruptedException e) {
                    throw RametException.cancelled(e);
                }
            }
        };
        return new BufferedOutputStream(direct, BUFFER_BYTES);
    }

    /** Waits for the agent's verdict. */
    public void finish() throws IOException {
        drain();
    }

    @Override
    public void close() {
        attachment.close();
    }

    private void drain() throws IOException {
        while (next().isPresent()) {
            // Only padding follows an archive's end.
        }
    }

    private Optional<ByteBuffer> next() throws IOException {
        for (Optional<Output> output = attachment.next(); output.isPresent(); output = attachment.next()) {
            if (output.get().stream() == Output.Stream.STDOUT) {
                return output.map(Output::bytes);
            }
            complaint.append(UTF_8.decode(output.get().bytes())).setLength(Math.min(complaint.length(), MAX_COMPLAINT));
        }
        requireSuccess();
        return Optional.empty();
    }

    private void requireSuccess() throws IOException {
        if (attachment.exitStatus() != 0) {
            throw new Refused(
                    attachment.exitStatus(), RawText.tame(complaint.toString()).strip());
        }
    }
}
