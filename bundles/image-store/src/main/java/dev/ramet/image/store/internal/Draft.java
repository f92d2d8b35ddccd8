package dev.ramet.image.store.internal;

import dev.ramet.api.image.ImageOffer;
import dev.ramet.image.store.internal.merge.Tier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The folder of an image that is being made. Once it is told the image's layers, it holds the tiers that the store has of those. */
final class Draft implements ImageOffer.StoredLayers {
    final Path folder;

    private final Catalog catalog;
    private final List<Path> others;
    private @Nullable List<Tier> shared;

    /** @param others the folders of the images that it may share with */
    Draft(Path folder, Catalog catalog, List<Path> others) {
        this.folder = folder;
        this.catalog = catalog;
        this.others = others;
    }

    @Override
    public boolean any() {
        return others.stream().anyMatch(other -> !Catalog.shareable(other).isEmpty());
    }

    @Override
    public int count(List<String> diffIds) throws IOException {
        return Tier.layersIn(sharedOf(diffIds));
    }

    List<Tier> sharedOf(List<String> diffIds) throws IOException {
        if (shared == null) {
            shared = catalog.share(others, diffIds, folder);
        }
        if (!shared.stream().allMatch(tier -> tier.begins(diffIds))) {
            throw new IOException("its source named other layers than its configuration does");
        }
        return shared;
    }
}
