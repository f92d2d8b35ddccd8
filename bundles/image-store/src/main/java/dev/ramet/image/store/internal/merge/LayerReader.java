package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.Compression;
import dev.ramet.oci.ContentDigest;
import dev.ramet.oci.Layer;
import dev.ramet.oci.tar.BulkInputStream;
import dev.ramet.oci.tar.TarReader;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.zip.CRC32C;

/** Reads one layer, first to verify it and then again for its content. */
final class LayerReader {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Layer layer;
    private long verifiedChecksum;

    interface Visitor {
        void visit(TarReader tar) throws IOException;
    }

    private interface Observer {
        void see(byte[] bytes, int offset, int length);
    }

    LayerReader(Layer layer) {
        this.layer = layer;
    }

    /** Checks the blob against its digest, and the tar stream against its diff id. */
    void verify(Meter meter, Visitor visitor) throws IOException {
        ContentDigest digest = layer.digest();
        MessageDigest tarHash = layer.diffId().newHash();
        // A plain layer has one digest for both, and is hashed once.
        if (digest == null || (digest.equals(layer.diffId()) && Compression.of(layer.blob()) == Compression.NONE)) {
            verifiedChecksum = read(meter, (_, _, _) -> {}, tarHash::update, visitor);
        } else {
            MessageDigest blobHash = digest.newHash();
            verifiedChecksum = read(meter, blobHash::update, tarHash::update, visitor);
            digest.verify("it is corrupt: its blob", blobHash);
        }
        layer.diffId().verify("it is corrupt: its content", tarHash);
    }

    /** A checksum, at a fraction of a digest's cost, shows that the file was not rewritten since it was verified. */
    void reread(Meter meter, Visitor visitor) throws IOException {
        if (read(meter, (_, _, _) -> {}, (_, _, _) -> {}, visitor) != verifiedChecksum) {
            throw changed();
        }
    }

    static IOException changed() {
        return new IOException("a layer changed while it was being read");
    }

    private long read(Meter meter, Observer ofBlob, Observer ofTar, Visitor visitor) throws IOException {
        CRC32C checksum = new CRC32C();
        try (InputStream file = layer.blob().open()) {
            InputStream blob = observed(file, (bytes, offset, length) -> {
                ofBlob.see(bytes, offset, length);
                checksum.update(bytes, offset, length);
                meter.add(length);
            });
            try (InputStream plain = Compression.of(layer.blob()).decompress(blob)) {
                InputStream tar = new BufferedInputStream(observed(plain, ofTar), BUFFER_BYTES);
                visitor.visit(new TarReader(tar));
                // The digests also cover whatever follows the last member.
                tar.transferTo(OutputStream.nullOutputStream());
            }
            blob.transferTo(OutputStream.nullOutputStream());
        }
        return checksum.getValue();
    }

    /** Closing the result leaves the source open. */
    private static InputStream observed(InputStream source, Observer observer) {
        return new BulkInputStream() {
            @Override
            protected int readSome(byte[] into, int offset, int length) throws IOException {
                int count = source.read(into, offset, length);
                if (count > 0) {
                    observer.see(into, offset, count);
                }
                return count;
            }
        };
    }

    /** Damage usually shows first as nonsense in the stream. This names the real cause, if the blob is not the right one. */
    IOException explain(IOException failure) {
        ContentDigest digest = layer.digest();
        if (digest == null || Thread.currentThread().isInterrupted()) {
            return failure;
        }
        MessageDigest hash = digest.newHash();
        try (InputStream file = layer.blob().open()) {
            observed(file, hash::update).transferTo(OutputStream.nullOutputStream());
            digest.verify("it is corrupt: its blob", hash);
            return failure;
        } catch (IOException cause) {
            return cause;
        }
    }
}
