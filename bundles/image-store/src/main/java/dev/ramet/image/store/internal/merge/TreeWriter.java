package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.oci.tar.TarWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Writes a merged tree as a tar stream: folders first, then files in the order in which the layers hold them. */
final class TreeWriter {
    private final TarWriter out;
    private final List<Node> files = new ArrayList<>();
    private int written;

    private TreeWriter(TarWriter out) {
        this.out = out;
    }

    static void write(Node root, List<LayerReader> layers, Meter meter, OutputStream stream) throws IOException {
        TreeWriter writer = new TreeWriter(new TarWriter(stream));
        writer.writeFolders(root);
        // The names of one file end up side by side.
        writer.files.sort(Comparator.comparing(Node::inode, Inode.STREAM_ORDER));
        while (writer.written < writer.files.size()) {
            int layer = writer.files.get(writer.written).inode().layer();
            layers.get(layer).reread(meter, tar -> writer.writeFiles(layer, tar));
        }
        writer.out.finish();
    }

    private void writeFolders(Node folder) throws IOException {
        out.add(folder.path(), folder.inode().metadata());
        for (Node child : folder.children()) {
            if (child.is(FileType.FOLDER)) {
                writeFolders(child);
            } else {
                files.add(child);
            }
        }
    }

    private void writeFiles(int layer, TarReader tar) throws IOException {
        for (int member = 0;
                written < files.size() && files.get(written).inode().layer() == layer;
                member++) {
            if (tar.next() == null) {
                throw LayerReader.changed();
            }
            if (files.get(written).inode().member() == member) {
                writeFile(tar.content());
            }
        }
    }

    private void writeFile(InputStream content) throws IOException {
        Node first = files.get(written++);
        Metadata metadata = first.inode().metadata();
        String path = first.path();
        out.add(path, metadata, content);
        while (written < files.size() && files.get(written).inode().equals(first.inode())) {
            out.add(files.get(written++).path(), metadata.asHardLinkTo(path));
        }
    }
}
