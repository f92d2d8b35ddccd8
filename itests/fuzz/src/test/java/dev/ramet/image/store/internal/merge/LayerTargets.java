package dev.ramet.image.store.internal.merge;

import dev.ramet.api.Progress;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.fuzz.Tars;
import dev.ramet.oci.Blob;
import dev.ramet.oci.ContentDigest;
import dev.ramet.oci.Layer;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

public final class LayerTargets {
    private LayerTargets() {}

    public static List<Target> all() throws IOException {
        return List.of(Target.ofBytes("image-layers", LayerTargets::merge, Tars.ofEveryKind())
                .refusingWith(IOException.class));
    }

    /** The layer is laid over itself, and written as squashfs. */
    private static void merge(byte[] input) throws IOException {
        Path file = Scratch.file(Tars.small(input));
        Layer layer = new Layer(new Blob(file, 0, input.length), null, ContentDigest.parse(Digests.of(file)));
        new LayerMerger(List.of(layer, layer), file.getParent(), "image", Progress.SILENT).flatten();
    }
}
