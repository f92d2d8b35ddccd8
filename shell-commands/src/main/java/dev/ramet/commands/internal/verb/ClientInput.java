package dev.ramet.commands.internal.verb;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.ChunkStream;
import dev.ramet.support.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;

/** A client's standard input as a stream. The client waits while it is not read. */
public final class ClientInput implements Client.Listener {
    private final BlockingQueue<Optional<ByteBuffer>> pieces = new SynchronousQueue<>();
    private volatile boolean closed;

    private ClientInput() {}

    public static InputStream of(Client client) {
        ClientInput input = new ClientInput();
        client.listen(Set.of(Client.Mode.INPUT), input);
        return new ChunkStream(input::take) {
            @Override
            public void close() {
                input.closed = true;
            }
        };
    }

    /** All of it, as {@link TextFiles} reads a file. Errors call it by that name. */
    public static String text(Client client, String name, int maxBytes) {
        try (InputStream in = of(client)) {
            return TextFiles.decode(name, in.readNBytes(maxBytes + 1), maxBytes);
        } catch (IOException e) {
            throw RametException.cannot("read " + name, e);
        }
    }

    @Override
    public void input(long offset, byte[] bytes) {
        put(Optional.of(ByteBuffer.wrap(bytes)));
    }

    @Override
    public void inputEnded() {
        put(Optional.empty());
    }

    @Override
    public void resized(TerminalSize size) {}

    @Override
    public void signalled(int signal) {}

    private Optional<ByteBuffer> take() {
        try {
            return pieces.take();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void put(Optional<ByteBuffer> piece) {
        try {
            while (!closed && !pieces.offer(piece, 100, TimeUnit.MILLISECONDS)) {
                // The reader is behind, or about to close.
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
