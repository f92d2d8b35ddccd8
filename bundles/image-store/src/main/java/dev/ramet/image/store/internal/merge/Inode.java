package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.Metadata;
import java.util.Comparator;

/**
 * A file of the merged tree, which several names may share.
 *
 * @param layer the layer that made it, counted from zero
 * @param member its position in that layer's stream
 */
record Inode(Metadata metadata, int layer, int member) {
    /** For what no layer holds, and so has no content. */
    static final int NO_LAYER = -1;

    /** A folder that no entry describes. */
    static final Inode IMPLIED_FOLDER = new Inode(Metadata.folder(0755), NO_LAYER, -1);

    static final Comparator<Inode> STREAM_ORDER =
            Comparator.comparingInt(Inode::layer).thenComparingInt(Inode::member);
}
