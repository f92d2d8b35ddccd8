package dev.ramet.volume.nfs.internal;

import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/** What a guest sends on one connection. */
final class GuestInput extends InputStream {
    private final Attachment guest;
    private ByteBuffer unread = ByteBuffer.allocate(0);

    GuestInput(Attachment guest) {
        this.guest = guest;
    }

    @Override
    public int read() {
        return refill() ? Byte.toUnsignedInt(unread.get()) : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        if (length > 0 && !refill()) {
            return -1;
        }
        int count = Math.min(length, unread.remaining());
        unread.get(bytes, offset, count);
        return count;
    }

    private boolean refill() {
        while (!unread.hasRemaining()) {
            Optional<Output> next = guest.next();
            if (next.isEmpty()) {
                return false;
            }
            unread = next.get().bytes();
        }
        return true;
    }
}
