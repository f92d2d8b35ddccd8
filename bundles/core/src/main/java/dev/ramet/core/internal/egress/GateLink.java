package dev.ramet.core.internal.egress;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** The frames between the daemon and a VM's gate, which {@code native/gate/warden.c} lists. */
final class GateLink implements AutoCloseable {
    private static final int MAX_WAITING_FRAMES = 8192;

    record Frame(char kind, ByteBuffer payload) {}

    private final SocketChannel gate;
    private final DataInputStream in;
    private final Thread writer;

    /** The gate does not read while it writes, so the thread that reads here must not be the one that writes. */
    private final BlockingQueue<ByteBuffer> waiting = new LinkedBlockingQueue<>(MAX_WAITING_FRAMES);

    GateLink(SocketChannel gate) {
        this.gate = gate;
        in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(gate)));
        writer = Thread.startVirtualThread(this::keepWriting);
    }

    Frame read() throws IOException {
        char kind = (char) in.readByte();
        byte[] payload = new byte[in.readUnsignedShort()];
        in.readFully(payload);
        return new Frame(kind, ByteBuffer.wrap(payload));
    }

    /** A gate that has fallen far behind is hung up on, which closes all that was open by name. */
    void send(char kind, ByteBuffer... parts) {
        int length = Stream.of(parts).mapToInt(ByteBuffer::remaining).sum();
        ByteBuffer frame = ByteBuffer.allocate(3 + length).put((byte) kind).putShort((short) length);
        Stream.of(parts).forEach(frame::put);
        if (!waiting.offer(frame.flip())) {
            close();
        }
    }

    @Override
    public void close() {
        writer.interrupt();
    }

    private void keepWriting() {
        try (gate) {
            while (true) {
                for (ByteBuffer frame = waiting.take(); frame.hasRemaining(); ) {
                    gate.write(frame);
                }
            }
        } catch (IOException | InterruptedException e) {
            // The reader sees the end too.
        }
    }
}
