package dev.ramet.hypervisor.qemu.internal;

import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.linux.PrivateMapping;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Digests;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.zip.CRC32C;

/** The host's end of {@code lockstep.so}. */
final class QemuTurns implements Lockstepping.Turns {
    /** In place of a turn's length. A processor that waits for its turn could not be paused. */
    private static final int PAUSE = -1;

    /** Where the guest's RAM is, which is known only once QEMU has started. */
    interface Memory {
        PrivateMapping find() throws IOException;
    }

    private final QemuMachine machine;
    private final Memory memory;
    private final SocketChannel socket;

    QemuTurns(QemuMachine machine, Memory memory, boolean restored) throws IOException {
        this.machine = machine;
        this.memory = memory;
        if (restored) {
            machine.loadDevices();
        }
        socket = UnixSockets.connect(machine.folder().resolve(CommandLine.TURNS_SOCKET));
    }

    @Override
    public ByteBuffer receive() throws IOException {
        int length = read(Integer.BYTES).getInt();
        if (length < 0 || length > Lockstepping.MAX_TURN_BYTES) {
            throw new IOException("its turn is too long");
        }
        return read(length);
    }

    @Override
    public void send(ByteBuffer turn) throws IOException {
        write(numbers(Integer.BYTES + turn.remaining())
                .putInt(turn.remaining())
                .put(turn)
                .flip());
    }

    @Override
    public void save(Path folder, boolean whole) throws IOException {
        write(numbers(Integer.BYTES).putInt(PAUSE).flip());
        machine.pause();
        if (whole) {
            memory.find().copyTo(folder.resolve(Snapshotting.MEMORY_FILE));
        } else {
            saveChanges(folder.resolve(Lockstepping.CHANGES_FILE));
        }
        machine.saveDevices(folder);
        machine.resume();
    }

    /** A checksum for each run is many times quicker than a hash, and no one is forging these pages. */
    @Override
    public String memoryDigest() throws IOException {
        MessageDigest digest = Digests.sha256();
        memory.find().forEachWritten((offset, pages) -> {
            CRC32C sum = new CRC32C();
            sum.update(pages);
            digest.update(numbers(2 * Long.BYTES)
                    .putLong(offset)
                    .putLong(sum.getValue())
                    .flip());
        });
        return Digests.finish(digest);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void saveChanges(Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
            memory.find().forEachWritten((offset, pages) -> {
                out.write(numbers(2 * Long.BYTES)
                        .putLong(offset)
                        .putLong(pages.remaining())
                        .array());
                out.write(pages.array(), pages.arrayOffset(), pages.remaining());
            });
        }
    }

    private ByteBuffer read(int count) throws IOException {
        ByteBuffer bytes = numbers(count);
        while (bytes.hasRemaining()) {
            if (socket.read(bytes) < 0) {
                throw new EOFException("QEMU exited");
            }
        }
        return bytes.flip();
    }

    private void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            socket.write(bytes);
        }
    }

    private static ByteBuffer numbers(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
