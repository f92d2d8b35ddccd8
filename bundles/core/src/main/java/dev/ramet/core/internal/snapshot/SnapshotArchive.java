package dev.ramet.core.internal.snapshot;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.ramet.api.Progress;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UTFDataFormatException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** A snapshot as one file, in the format that docs/formats.md describes. */
public final class SnapshotArchive {
    static final String MEDIA_TYPE = "application/vnd.ramet.snapshot.v1";

    private static final byte[] MAGIC = "RAMETSNAPSHOT\n".getBytes(US_ASCII);
    private static final int VERSION = 1;
    private static final int MAX_FILES = 1024;
    private static final int MAX_RUN_BYTES = 1 << 20;
    private static final long MAX_FILE_BYTES = 4L << 40;

    /** Such a name is safe in a folder and in a VMM's options. */
    private static final Pattern FILE_NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9._-]{0,63}");

    private SnapshotArchive() {}

    public static void write(Path folder, Path archive, String task, Progress progress) throws IOException {
        try (OutputStream raw = new BufferedOutputStream(Files.newOutputStream(archive))) {
            write(folder, raw, task, progress);
        }
    }

    /** Leaves the stream open. */
    static void write(Path folder, OutputStream raw, String task, Progress progress) throws IOException {
        List<Path> files = Folders.list(folder);
        long total = 0;
        for (Path file : files) {
            total += (long) SparseFiles.dataPages(file).cardinality() * SparseFiles.PAGE_BYTES;
        }
        Meter meter = new Meter(task, total, progress);
        MessageDigest digest = Digests.sha256();
        DataOutputStream plain = new DataOutputStream(new DigestOutputStream(raw, digest));
        plain.write(MAGIC);
        plain.writeInt(VERSION);
        try (DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(new ZstdOutputStreamNoFinalizer(new Unclosed(plain))))) {
            out.writeLong(total);
            out.writeInt(files.size());
            for (Path file : files) {
                out.writeUTF(String.valueOf(file.getFileName()));
                out.writeLong(Files.size(file));
                SparseFiles.forEachRun(file, (offset, pages) -> {
                    out.writeInt(pages.remaining());
                    out.writeLong(offset);
                    out.write(pages.array(), pages.arrayOffset() + pages.position(), pages.remaining());
                    meter.add(pages.remaining());
                });
                out.writeInt(0);
            }
        }
        raw.write(digest.digest());
        meter.finish();
    }

    /** Nothing is unpacked before the whole file has matched its digest. */
    public static void read(Path archive, Path folder, String task, Progress progress) throws IOException {
        requireIntact(archive);
        try (InputStream raw = new BufferedInputStream(Files.newInputStream(archive))) {
            raw.skipNBytes(MAGIC.length + (long) Integer.BYTES);
            try (DataInputStream in = new DataInputStream(new ZstdInputStreamNoFinalizer(raw))) {
                Meter meter = new Meter(task, in.readLong(), progress);
                long room = Files.getFileStore(folder).getUsableSpace();
                if (meter.total > room) {
                    throw new IOException(
                            "it needs %d MiB, and the home has %d MiB free".formatted(meter.total >> 20, room >> 20));
                }
                int count = in.readInt();
                require(count > 0 && count <= MAX_FILES);
                for (; count > 0; count--) {
                    unpack(in, folder, meter);
                }
                meter.finish();
            }
        } catch (EOFException | UTFDataFormatException | FileAlreadyExistsException e) {
            throw malformed();
        }
    }

    private static void unpack(DataInputStream in, Path folder, Meter meter) throws IOException {
        String name = in.readUTF();
        long size = in.readLong();
        require(FILE_NAME.matcher(name).matches() && size >= 0 && size <= MAX_FILE_BYTES);
        try (FileChannel out = SparseFiles.create(folder.resolve(name), size)) {
            long end = 0;
            for (int length = in.readInt(); length != 0; length = in.readInt()) {
                long offset = in.readLong();
                require(length > 0
                        && length <= MAX_RUN_BYTES
                        && offset >= end
                        && offset <= size - length
                        && offset % SparseFiles.PAGE_BYTES == 0);
                byte[] pages = new byte[length];
                in.readFully(pages);
                SparseFiles.write(out, offset, ByteBuffer.wrap(pages));
                end = offset + length;
                meter.add(length);
                // The total was checked against the free space, so it must not be a lie.
                require(meter.done <= meter.total);
            }
        }
    }

    private static void requireIntact(Path archive) throws IOException {
        MessageDigest digest = Digests.sha256();
        long left = Files.size(archive) - digest.getDigestLength() - MAGIC.length - Integer.BYTES;
        try (InputStream raw = Files.newInputStream(archive)) {
            DataInputStream in = new DataInputStream(new DigestInputStream(raw, digest));
            if (left < 0 || !Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
                throw new IOException("it is not an exported snapshot");
            }
            int version = in.readInt();
            if (version > VERSION) {
                throw new IOException(
                        "it has format %d, but this Ramet reads up to %d; upgrade Ramet".formatted(version, VERSION));
            }
            byte[] buffer = new byte[MAX_RUN_BYTES];
            for (; left > 0; left -= buffer.length) {
                in.readFully(buffer, 0, (int) Math.min(left, buffer.length));
            }
            if (!MessageDigest.isEqual(digest.digest(), raw.readAllBytes())) {
                throw new IOException("it is truncated or altered: it does not match its digest");
            }
        }
    }

    private static void require(boolean sound) throws IOException {
        if (!sound) {
            throw malformed();
        }
    }

    private static IOException malformed() {
        return new IOException("it is malformed");
    }

    private static final class Meter {
        final long total;
        private final String task;
        private final Progress progress;
        private long done;

        Meter(String task, long total, Progress progress) {
            this.task = task;
            this.total = total;
            this.progress = progress;
        }

        void add(long bytes) {
            done += bytes;
            progress.advance(task, Math.min(done, total - 1), total);
        }

        void finish() {
            progress.advance(task, total, total);
        }
    }

    /** The digest follows the compressed part. */
    private static final class Unclosed extends FilterOutputStream {
        Unclosed(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            flush();
        }
    }
}
