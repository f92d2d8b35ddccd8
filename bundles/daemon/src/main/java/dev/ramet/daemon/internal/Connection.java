package dev.ramet.daemon.internal;

import dev.ramet.api.RametException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.stream.Stream;

/** Messages on one client's socket. */
final class Connection implements Closeable {
    private static final int HEADER_BYTES = 5;
    private static final int MAX_INCOMING_BYTES = 16 << 20;
    private static final int MAX_OUTGOING_BYTES = 64 * 1024;

    record Message(MessageType type, ByteBuffer body) {}

    private final SocketChannel socket;

    Connection(SocketChannel socket) {
        this.socket = socket;
    }

    static ByteBuffer number(long value) {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, value);
    }

    Message receive() throws IOException {
        ByteBuffer header = read(HEADER_BYTES);
        int code = header.get();
        int length = header.getInt();
        Optional<MessageType> type = Stream.of(MessageType.values())
                .filter(known -> known.code == code)
                .findFirst();
        if (type.isEmpty() || length < 0 || length > MAX_INCOMING_BYTES) {
            throw new IOException("the client sent a malformed message");
        }
        return new Message(type.get(), read(length));
    }

    /** Sends a stream's bytes in pieces that the client can hold. */
    void sendStream(MessageType type, ByteBuffer bytes) {
        for (int at = 0; at < bytes.limit(); at += MAX_OUTGOING_BYTES) {
            send(type, bytes.slice(at, Math.min(MAX_OUTGOING_BYTES, bytes.limit() - at)));
        }
    }

    synchronized void send(MessageType type, ByteBuffer body) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) type.code)
                .putInt(body.remaining())
                .flip();
        try {
            while (header.hasRemaining() || body.hasRemaining()) {
                socket.write(new ByteBuffer[] {header, body});
            }
        } catch (IOException e) {
            throw new RametException("the client has gone", e);
        }
    }

    private ByteBuffer read(int count) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count).order(ByteOrder.LITTLE_ENDIAN);
        while (bytes.hasRemaining()) {
            if (socket.read(bytes) < 0) {
                throw new EOFException();
            }
        }
        return bytes.flip();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
