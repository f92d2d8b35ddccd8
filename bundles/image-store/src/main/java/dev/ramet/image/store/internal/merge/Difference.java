package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the tree that an overlay file system must lay over one tree to show another. */
final class Difference {
    private final int firstLayer;
    private int whiteouts;

    private Difference(int firstLayer) {
        this.firstLayer = firstLayer;
    }

    /** @param firstLayer the first of those that changed {@code before} into {@code after} */
    static Node between(Node before, Node after, int firstLayer) throws LayerMerger.CannotStack {
        Node root = new Node(null, "", after.inode());
        new Difference(firstLayer).fill(root, before, after);
        return root;
    }

    /** A folder that was replaced gets a whiteout for each name that it lost, since gVisor reads no mark for an opaque one. */
    private void fill(Node changes, @Nullable Node before, Node after) throws LayerMerger.CannotStack {
        for (Node old : before == null ? List.<Node>of() : before.children()) {
            if (after.child(old.name()) == null) {
                changes.put(old.name(), new Inode(Metadata.WHITEOUT, Inode.NO_LAYER, whiteouts++));
            }
        }
        for (Node now : after.children()) {
            Node old = before == null ? null : before.child(now.name());
            boolean isSame = old != null && old.inode().equals(now.inode());
            Node changed = changes.put(now.name(), now.inode());
            if (now.is(FileType.FOLDER)) {
                fill(changed, old, now);
            } else if (!isSame && now.inode().layer() < firstLayer) {
                throw new LayerMerger.CannotStack();
            }
            if (isSame && changed.children().isEmpty()) {
                changed.remove();
            }
        }
    }
}
