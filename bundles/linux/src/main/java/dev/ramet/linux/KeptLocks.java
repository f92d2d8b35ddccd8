package dev.ramet.linux;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.newsclub.net.unix.AFUNIXDatagramSocket;
import org.newsclub.net.unix.AFUNIXSocket;
import org.newsclub.net.unix.AFUNIXSocketChannel;
import org.newsclub.net.unix.AFUNIXSocketPair;
import org.newsclub.net.unix.FileDescriptorCast;

/** Has a VM's keeper hold the descriptors of one share's locks; {@code native/keeper/locks.c} is the other end. */
public final class KeptLocks implements AutoCloseable {
    private static final int KEEP = 1;
    private static final int DROP = 2;
    private static final int FETCH = 3;
    private static final int ORDER_BYTES = 16;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final AFUNIXDatagramSocket socket;
    private final int share;

    /** Fails if nothing listens, as with the keeper of a VM that Ramet 0.1.0 started. */
    public KeptLocks(Path path, int share) throws IOException {
        this.share = share;
        socket = UnixSockets.connectDatagrams(path, TIMEOUT);
    }

    public void keep(long number, OpenFile file) throws IOException {
        send(KEEP, number, FileDescriptorCast.unsafeUsing(file.number()).getFileDescriptor());
    }

    public void drop(long number) throws IOException {
        send(DROP, number);
    }

    /** The caller closes them. The keeper holds on to its own. */
    public Map<Long, OpenFile> fetch() throws IOException {
        Map<Long, OpenFile> kept = new HashMap<>();
        AFUNIXSocketPair<AFUNIXSocketChannel> ends = AFUNIXSocketPair.open();
        try (AFUNIXSocket own = (AFUNIXSocket) ends.getSocket1().socket()) {
            // Closing an AFUNIXSocket shuts it down, for the keeper too, so only its descriptor is closed.
            FileDescriptor keepers = ends.getSocket2().getFileDescriptor();
            try (FileInputStream _ = new FileInputStream(keepers)) {
                send(FETCH, 0, keepers);
            }
            own.setSoTimeout((int) TIMEOUT.toMillis());
            own.ensureAncillaryReceiveBufferSize(UnixSockets.ANCILLARY_BYTES);
            byte[] order = new byte[ORDER_BYTES];
            while (own.getInputStream().readNBytes(order, 0, ORDER_BYTES) == ORDER_BYTES) {
                UnixSockets.takeDescriptor(own)
                        .ifPresent(file -> kept.put(fieldsOf(order).getLong(Long.BYTES), new OpenFile(file.number())));
            }
            return kept;
        } catch (IOException e) {
            kept.values().forEach(OpenFile::close);
            throw e;
        }
    }

    @Override
    public void close() {
        socket.close();
    }

    private void send(int what, long number, FileDescriptor... descriptors) throws IOException {
        socket.setOutboundFileDescriptors(descriptors);
        socket.getChannel()
                .write(fieldsOf(new byte[ORDER_BYTES])
                        .putInt(what)
                        .putInt(share)
                        .putLong(number)
                        .flip());
    }

    private static ByteBuffer fieldsOf(byte[] order) {
        return ByteBuffer.wrap(order).order(ByteOrder.nativeOrder());
    }
}
