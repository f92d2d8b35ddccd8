package dev.ramet.image.store.internal.merge;

import dev.ramet.api.Progress;
import dev.ramet.api.image.Image;
import dev.ramet.oci.Layer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes an image's tiers of its layers, in two passes. The first verifies the layers and works out each tier's tree, as an entry's
 * meaning depends on those before it and its fate on those after. The second copies what survived.
 */
public final class LayerMerger {
    /** Less than this is not worth a tier, which costs its guests further drives. */
    public static final long SMALLEST_SHARED_BYTES = 4 << 20;

    /** Left free where that is possible, for the images that will be built on this one. */
    private static final int SPARE_TIERS = 2;

    /** A layer has a hard link to a file of a lower tier, which only a single tier can hold. */
    public static final class CannotStack extends IOException {
        CannotStack() {
            super("it has a hard link between its tiers");
        }
    }

    private final List<Layer> layers;
    private final List<LayerReader> readers;
    private final Path folder;
    private final String label;
    private final Progress progress;

    /** Writes into the folder. The label names the image in progress reports. */
    public LayerMerger(List<Layer> layers, Path folder, String label, Progress progress) {
        this.layers = layers;
        this.folder = folder;
        this.label = label;
        this.progress = progress;
        readers = layers.stream().map(LayerReader::new).toList();
    }

    /** Adds to the tiers that the folder has already, whose layers it does not read. Returns all of them. */
    public List<Tier> stackOn(List<Tier> shared) throws IOException {
        int first = Tier.layersIn(shared);
        if (!shared.isEmpty() && first == layers.size()) {
            return shared;
        }
        // A large layer ends a tier, so that an image with other layers after it need not fetch it again.
        IntStream afterLargest = IntStream.range(first, layers.size() - 1)
                .filter(layer -> bytesOf(layer) >= SMALLEST_SHARED_BYTES)
                .boxed()
                .sorted(Comparator.comparingLong(this::bytesOf).reversed())
                .limit(Math.max(0, Image.MAX_TIERS - SPARE_TIERS - shared.size() - 1))
                .mapToInt(layer -> layer + 1);
        return merge(
                shared,
                IntStream.concat(afterLargest, IntStream.of(layers.size()))
                        .sorted()
                        .toArray());
    }

    public List<Tier> flatten() throws IOException {
        return merge(List.of(), layers.size());
    }

    /** @param ends for each new tier, the number of layers up to its end */
    private List<Tier> merge(List<Tier> shared, int... ends) throws IOException {
        MergedTree tree = new MergedTree();
        List<Tier> tiers = new ArrayList<>();
        for (Tier tier : shared) {
            TierListing.apply(Tier.listing(folder, tiers.size()), tree, tier.layers() - 1);
            tiers.add(tier);
        }
        int first = Tier.layersIn(shared);
        Meter verifying = new Meter(progress, "Verifying " + label, layers.subList(first, layers.size()));
        List<Node> trees = new ArrayList<>();
        for (int end : ends) {
            Node before = first == 0 && ends.length == 1 ? null : tree.root().copy();
            for (int layer = first; layer < end; layer++) {
                apply(layer, tree, verifying);
            }
            trees.add(before == null ? tree.root() : Difference.between(before, tree.root(), first));
            first = end;
        }
        verifying.finish();
        if (tree.droppedAcls()) {
            progress.notice("The access control lists in " + label + " are left out: squashfs cannot hold them.");
        }
        Meter merging = verifying.again("Merging " + label);
        for (int index = 0; index < ends.length; index++) {
            TreeWriter.write(trees.get(index), readers, merging, Tier.fileSystem(folder, tiers.size()));
            TierListing.write(trees.get(index), Tier.listing(folder, tiers.size()));
            tiers.add(Tier.of(layers.stream()
                    .limit(ends[index])
                    .map(layer -> layer.diffId().toString())
                    .toList()));
        }
        merging.finish();
        return tiers;
    }

    private long bytesOf(int layer) {
        return layers.get(layer).blob().size();
    }

    private void apply(int layer, MergedTree tree, Meter meter) throws IOException {
        try {
            readers.get(layer).verify(meter, tar -> tree.apply(tar, layer));
        } catch (IOException e) {
            throw new IOException(
                    "layer %d: %s; fetch or build the image again"
                            .formatted(layer + 1, readers.get(layer).explain(e).getMessage()),
                    e);
        }
    }
}
