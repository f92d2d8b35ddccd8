package dev.ramet.image.store.internal.merge;

import dev.ramet.api.Progress;
import dev.ramet.oci.Layer;
import dev.ramet.oci.tar.TarEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes one file system of an image's layers, in two passes. The first verifies them and works out the final tree, as
 * an entry's meaning depends on those before it and its fate on those after. The second copies what survived.
 */
public final class LayerMerger {
    private LayerMerger() {}

    /** Writes the file. The label names the image in progress reports. */
    public static void merge(List<Layer> layers, Path file, String label, Progress progress) throws IOException {

        List<LayerReader> readers = layers.stream().map(LayerReader::new).toList();
        MergedTree tree = new MergedTree();
        Meter verifying = new Meter(progress, "Verifying " + label, layers);
        for (int layer = 0; layer < readers.size(); layer++) {
            apply(readers.get(layer), layer, tree, verifying);
        }
        verifying.finish();
        if (tree.droppedAcls()) {
            progress.notice("The access control lists in " + label + " are left out: squashfs cannot hold them.");
        }
        Meter merging = new Meter(progress, "Merging " + label, layers);
        TreeWriter.write(tree.root(), readers, merging, file);
        merging.finish();
    }

    private static void apply(LayerReader reader, int layer, MergedTree tree, Meter meter) throws IOException {
        try {
            reader.verify(meter, tar -> {
                int member = 0;
                for (TarEntry entry = tar.next(); entry != null; entry = tar.next()) {
                    tree.apply(entry, layer, member++);
                }
            });
        } catch (IOException e) {
            throw new IOException(
                    "layer %d: %s; fetch or build the image again"
                            .formatted(layer + 1, reader.explain(e).getMessage()),
                    e);
        }
    }
}
