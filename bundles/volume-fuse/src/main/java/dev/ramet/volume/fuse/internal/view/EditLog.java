package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The edits of a view, each behind its length and checksum. One that a crash has cut short ends the log. */
final class EditLog implements AutoCloseable {
    private static final String FILE = "log";
    private static final int MAGIC = 0x564D4152;
    private static final int VERSION = 1;
    private static final int HEAD_BYTES = 8;
    private static final long SLACK_BYTES = 4 << 20;

    private final OpenFile folder;
    private final Path file;
    private @Nullable OpenFile out;
    private long size;
    private long compactAt = SLACK_BYTES;

    /** Applies what an earlier daemon has logged. The file is made for the first edit. */
    EditLog(OpenFile folder, Inodes inodes) throws IOException {
        this.folder = folder;
        file = folder.path().resolve(FILE);
        ByteBuffer in = ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0])
                .order(ByteOrder.LITTLE_ENDIAN);
        // A power cut can leave zeros in place of what was never synced.
        if (in.remaining() < HEAD_BYTES || in.getLong(0) == 0) {
            return;
        }
        if (in.getInt() != MAGIC) {
            throw new IOException("the log of its private copy is damaged");
        }
        if (in.getInt() > VERSION) {
            throw new IOException("the log of its private copy has a newer format; upgrade Ramet");
        }
        for (size = HEAD_BYTES; in.remaining() >= HEAD_BYTES; size = in.position()) {
            int sum = in.getInt();
            byte[] edit = Inode.readValue(in);
            if (edit.length == 0 || sum != checksum(edit)) {
                break;
            }
            Edit.apply(ByteBuffer.wrap(edit).order(ByteOrder.LITTLE_ENDIAN), inodes);
        }
    }

    void append(byte[] edit) throws SystemError {
        byte[] bytes = framed(size == 0 ? head() : new Struct(), edit).toBytes();
        if (out().write(ByteBuffer.wrap(bytes), size, false) < bytes.length) {
            throw new SystemError(SystemError.ENOSPC);
        }
        size += bytes.length;
    }

    boolean isLong() {
        return size > compactAt;
    }

    /** Replaces all edits by one that has the same effect. */
    void rewrite(byte[] edit) throws IOException {
        compactAt = size + SLACK_BYTES;
        byte[] content = framed(head(), edit).toBytes();
        Path draft = Files.write(file.resolveSibling(FILE + ".new"), content);
        // A channel would be closed by an interrupt of whichever thread happens to be here.
        try (OpenFile written = OpenFile.open(draft, OpenFile.READ)) {
            written.sync(false);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        close();
        size = content.length;
        compactAt = 2 * size + SLACK_BYTES;
        folder.sync(false);
    }

    void sync() throws SystemError {
        out().sync(true);
    }

    @Override
    public void close() {
        Optional.ofNullable(out).ifPresent(OpenFile::close);
        out = null;
    }

    private OpenFile out() throws SystemError {
        if (out == null) {
            out = folder.below(FILE, OpenFile.WRITE | OpenFile.CREATE, 0600);
            out.truncate(size);
        }
        return out;
    }

    private static Struct head() {
        return new Struct().u32(MAGIC).u32(VERSION);
    }

    private static Struct framed(Struct before, byte[] edit) {
        return before.u32(checksum(edit)).u32(edit.length).bytes(edit);
    }

    private static int checksum(byte[] bytes) {
        CRC32 sum = new CRC32();
        sum.update(bytes);
        return (int) sum.getValue();
    }
}
