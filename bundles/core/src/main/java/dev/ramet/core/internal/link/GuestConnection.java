package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.PortConnection;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.support.ChunkStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** A TCP connection that the agent has made inside its guest. */
public final class GuestConnection implements PortConnection {
    private final GuestChannel channel;
    private final InputStream input = new ChunkStream(this::receive);
    private final OutputStream output = new Sender();

    private GuestConnection(GuestChannel channel) {
        this.channel = channel;
    }

    public static PortConnection dial(Agent agent, int port) {
        if (port < 1 || port > 0xFFFF) {
            throw RametException.invalid("a port is from 1 to 65535, not " + port);
        }
        agent.requireRecent("connect to a port that is not published");
        try {
            return new GuestConnection(agent.dial(port));
        } catch (StartFailure e) {
            RametException.Kind kind = Refusals.kindOf(e.status());
            throw kind == RametException.Kind.UNAVAILABLE
                    ? RametException.unavailable("nothing listens on port " + port + " in the container")
                    : e.as(kind);
        }
    }

    @Override
    public InputStream input() {
        return input;
    }

    @Override
    public OutputStream output() {
        return output;
    }

    @Override
    public void close() {
        channel.close();
    }

    private Optional<ByteBuffer> receive() throws IOException {
        Optional<ByteBuffer> bytes = channel.next().map(Output::bytes);
        if (bytes.isEmpty() && !channel.awaitEnding().equals(new Ending.Exited(0))) {
            throw new IOException("the connection to the container broke");
        }
        return bytes;
    }

    private final class Sender extends OutputStream {
        private long offset;
        private boolean closed;

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            if (closed || channel.hasEnded()) {
                throw new IOException("the connection to the container is closed");
            }
            channel.write(offset, Arrays.copyOfRange(bytes, start, start + length));
            offset += length;
        }

        @Override
        public void close() {
            closed = true;
            channel.closeInput();
        }
    }
}
