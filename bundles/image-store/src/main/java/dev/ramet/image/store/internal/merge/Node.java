package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.FileType;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A name in the merged tree. It holds its own name rather than its path, to keep a large tree small. */
final class Node {
    private final @Nullable Node parent;
    private final String name;
    private @Nullable NavigableMap<String, Node> children;
    private Inode inode;

    /** The last layer that wrote this name or anything below it. */
    private int writtenBy = -1;

    Node(@Nullable Node parent, String name, Inode inode) {
        this.parent = parent;
        this.name = name;
        this.inode = inode;
    }

    Inode inode() {
        return inode;
    }

    boolean is(FileType type) {
        return inode.metadata().type() == type;
    }

    String name() {
        return name;
    }

    @Nullable
    Node child(String childName) {
        return children == null ? null : children.get(childName);
    }

    /** In name order. */
    Collection<Node> children() {
        return children == null ? List.of() : children.values();
    }

    /** Gives a folder new metadata, and keeps what is in it. */
    void describe(Inode folder) {
        inode = folder;
    }

    /** Replaces whatever has this name. */
    Node put(String childName, Inode childInode) {
        if (children == null) {
            children = new TreeMap<>();
        }
        Node child = new Node(this, childName, childInode);
        children.put(childName, child);
        return child;
    }

    void markWritten(int layer) {
        for (Node node = this; node != null && node.writtenBy != layer; node = node.parent) {
            node.writtenBy = layer;
        }
    }

    /** Removes all that lower layers put here. A whiteout never hides its own layer's entries, wherever it comes. */
    void whiteOut(int layer) {
        if (writtenBy == layer) {
            if (is(FileType.FOLDER) && inode.layer() != layer) {
                inode = Inode.IMPLIED_FOLDER;
            }
            whiteOutChildren(layer);
        } else {
            remove();
        }
    }

    void remove() {
        if (parent != null && parent.children != null) {
            parent.children.remove(name);
        }
    }

    /** Of the tree below it too. */
    Node copy() {
        return copyChildrenTo(new Node(null, name, inode));
    }

    private Node copyChildrenTo(Node twin) {
        for (Node child : children()) {
            child.copyChildrenTo(twin.put(child.name, child.inode));
        }
        return twin;
    }

    void whiteOutChildren(int layer) {
        for (Node child : List.copyOf(children())) {
            child.whiteOut(layer);
        }
    }
}
