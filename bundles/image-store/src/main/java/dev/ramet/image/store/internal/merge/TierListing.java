package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.oci.tar.TarWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A tier's names without their content, as a compressed tar stream. From these a later image rebuilds the tree that it builds on. */
final class TierListing {
    private static final int BUFFER_BYTES = 64 * 1024;

    private TierListing() {}

    static void write(Node root, Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(new QuickGzip(Files.newOutputStream(file)), BUFFER_BYTES)) {
            TarWriter tar = new TarWriter(out);
            write(root, new StringBuilder("."), tar);
            tar.finish();
        }
    }

    /** As if it were the layer with this number. */
    static void apply(Path file, MergedTree tree, int layer) throws IOException {
        try (InputStream in =
                new BufferedInputStream(new GZIPInputStream(Files.newInputStream(file), BUFFER_BYTES), BUFFER_BYTES)) {
            tree.apply(new TarReader(in), layer);
        }
    }

    private static void write(Node node, StringBuilder path, TarWriter tar) throws IOException {
        // Of a stored file, a later tier needs to know only that it is there.
        tar.add(
                path.toString(),
                node.is(FileType.FILE) ? Metadata.file(0, 0) : node.inode().metadata());
        int length = path.length();
        for (Node child : node.children()) {
            write(child, path.append('/').append(child.name()), tar);
            path.setLength(length);
        }
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
