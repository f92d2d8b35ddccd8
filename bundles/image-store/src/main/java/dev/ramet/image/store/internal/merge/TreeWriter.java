package dev.ramet.image.store.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.ramet.image.store.internal.squashfs.SquashfsWriter;
import dev.ramet.image.store.internal.squashfs.Stored;
import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Writes a merged tree as an image: files in the order in which the layers hold them, and then folders. */
final class TreeWriter {
    private final SquashfsWriter out;
    private final List<Node> files = new ArrayList<>();
    private final IdentityHashMap<Node, Stored> stored = new IdentityHashMap<>();

    private TreeWriter(SquashfsWriter out) {
        this.out = out;
    }

    static void write(Node root, List<LayerReader> layers, Meter meter, Path file) throws IOException {
        try (SquashfsWriter out = new SquashfsWriter(file)) {
            TreeWriter writer = new TreeWriter(out);
            writer.collectFiles(root);
            // The names of one file end up side by side.
            writer.files.sort(Comparator.comparing(Node::inode, Inode.STREAM_ORDER));
            while (writer.hasNext() && writer.next().layer() == Inode.NO_LAYER) {
                writer.writeFile(writer.next(), InputStream.nullInputStream());
            }
            while (writer.hasNext()) {
                int layer = writer.next().layer();
                layers.get(layer).reread(meter, tar -> writer.writeFiles(layer, tar));
            }
            int number = out.newNumber();
            out.finish(writer.writeFolder(root, number, number));
        }
        Folders.makeReadOnly(file);
    }

    private void collectFiles(Node folder) {
        for (Node child : folder.children()) {
            if (child.is(FileType.FOLDER)) {
                collectFiles(child);
            } else {
                files.add(child);
            }
        }
    }

    private boolean hasNext() {
        return stored.size() < files.size();
    }

    private Inode next() {
        return files.get(stored.size()).inode();
    }

    private void writeFiles(int layer, TarReader tar) throws IOException {
        for (int member = 0; hasNext() && next().layer() == layer; member++) {
            if (tar.next() == null) {
                throw LayerReader.changed();
            }
            if (next().member() == member) {
                writeFile(next(), tar.content());
            }
        }
    }

    private void writeFile(Inode inode, InputStream content) throws IOException {
        List<Node> names = files.subList(stored.size(), files.size()).stream()
                .takeWhile(node -> node.inode().equals(inode))
                .toList();
        Stored written = out.add(inode.metadata(), names.size(), content);
        names.forEach(name -> stored.put(name, written));
    }

    private Stored writeFolder(Node folder, int number, int parent) throws IOException {
        List<Map.Entry<String, Stored>> children = new ArrayList<>();
        for (Node child : folder.children()) {
            children.add(Map.entry(
                    child.name(),
                    child.is(FileType.FOLDER)
                            ? writeFolder(child, out.newNumber(), number)
                            : requireNonNull(stored.get(child))));
        }
        return out.addFolder(folder.inode().metadata(), number, parent, children);
    }
}
