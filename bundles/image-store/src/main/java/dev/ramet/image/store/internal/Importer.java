package dev.ramet.image.store.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.image.store.internal.merge.LayerMerger;
import dev.ramet.image.store.internal.merge.Tier;
import dev.ramet.oci.Configuration;
import dev.ramet.oci.ContentDigest;
import dev.ramet.oci.ImageFormat;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.ListedImage;
import dev.ramet.oci.PackedImage;
import dev.ramet.support.Digests;
import dev.ramet.support.NameLocks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Brings images into the catalog, merging each only if it is not there yet. */
final class Importer {
    private static final int SHORT_ID_DIGITS = 12;

    /** Gets an image's files, which may lack the layers that the draft has. */
    private interface Delivery {
        PackedImage open(Draft draft) throws IOException;
    }

    private interface Merge {
        List<Tier> run(LayerMerger merger) throws IOException;
    }

    /** A merge holds its whole tree in memory, and the largest allowed takes half the heap, so they take turns. */
    private final Semaphore merges = new Semaphore(1, true);

    private final Catalog catalog;
    private final NameLocks locks;
    private final Path scratchRoot;

    Importer(Catalog catalog, NameLocks locks, Path scratchRoot) {
        this.catalog = catalog;
        this.locks = locks;
        this.scratchRoot = scratchRoot;
    }

    Image fromPath(PathReference reference, Architecture architecture, Progress progress) throws IOException {
        String name = reference.name();
        String stamp = reference.stamp();
        // Finding the id in a compressed archive would mean decompressing it.
        Optional<Name> known = catalog.firstOf(List.of(name), architecture)
                .filter(stored -> !stamp.isEmpty() && stored.stamp().equals(stamp));
        Optional<Image> unchanged =
                known.isPresent() ? catalog.image(known.get().id()) : Optional.empty();
        if (unchanged.isPresent()) {
            return unchanged.get();
        }
        try (Scratch scratch = Scratch.under(scratchRoot)) {
            List<ListedImage> listed = reference.transport().format.list(reference.path(), scratch.folder());
            PackedImage image =
                    ListedImage.pick(listed, reference.tag()).opener().open(architecture);
            String id = image.configuration().id();
            return store(
                            Map.of(id, _ -> image),
                            List.of(new Name(name, architecture, id, "", stamp)),
                            scratch,
                            progress)
                    .getFirst();
        }
    }

    Image fromSource(Sources.Claim claim, ImageOffer offer, Architecture architecture, Progress progress)
            throws IOException {
        String id = ContentDigest.parse(offer.id()).toString();
        if (catalog.holds(id)) {
            catalog.configuration(id).require(architecture);
        }
        try (Scratch scratch = Scratch.under(scratchRoot)) {
            Delivery fetch = draft -> {
                Path fetched = offer.fetchMissing(scratch.newFolder(), draft, progress);
                return ListedImage.pick(ImageFormat.DOCKER.list(fetched, scratch.folder()), null)
                        .opener()
                        .open(architecture);
            };
            Name name = new Name(claim.name(), architecture, id, claim.source().name(), offer.registryDigest());
            return store(Map.of(id, fetch), List.of(name), scratch, progress).getFirst();
        }
    }

    List<Image> everythingIn(Path archive, List<ImageName> tags, Progress progress) throws IOException {
        try (Scratch scratch = Scratch.under(scratchRoot)) {
            Map<String, Delivery> images = new LinkedHashMap<>();
            List<Name> names = new ArrayList<>();
            for (ListedImage listed : ImageFormat.DOCKER.list(archive, scratch.folder())) {
                Configuration configuration = listed.openAny().configuration();
                String id = configuration.id();
                images.put(id, _ -> listed.openAny());
                Stream.concat(listed.names().stream(), tags.stream())
                        .forEach(
                                name -> names.add(new Name(name.toString(), configuration.architecture(), id, "", "")));
            }
            return store(images, names, scratch, progress);
        }
    }

    /** Nothing is published until every image is made. */
    private List<Image> store(Map<String, Delivery> images, List<Name> names, Scratch scratch, Progress progress)
            throws IOException {
        try (NameLocks.Hold _ = locks.take(images.keySet())) {
            Map<String, Path> drafts = new HashMap<>();
            for (Map.Entry<String, Delivery> image : images.entrySet()) {
                if (!catalog.holds(image.getKey())) {
                    List<Path> others = Stream.concat(catalog.folders().stream(), drafts.values().stream())
                            .toList();
                    drafts.put(image.getKey(), make(image.getKey(), image.getValue(), others, scratch, progress));
                }
            }
            catalog.add(drafts, names);
            List<Image> stored = new ArrayList<>();
            for (String id : images.keySet()) {
                stored.add(catalog.image(id).orElseThrow());
            }
            return stored;
        }
    }

    private Path make(String id, Delivery delivery, List<Path> others, Scratch scratch, Progress progress)
            throws IOException {
        try {
            Draft draft = new Draft(scratch.newFolder(), catalog, others);
            PackedImage image = delivery.open(draft);
            List<Tier> shared = draft.sharedOf(image.configuration().diffIds());
            return fill(draft, id, image, merger -> merger.stackOn(shared), progress);
        } catch (LayerMerger.CannotStack e) {
            Draft alone = new Draft(scratch.newFolder(), catalog, List.of());
            return fill(alone, id, delivery.open(alone), LayerMerger::flatten, progress);
        }
    }

    private Path fill(Draft draft, String id, PackedImage image, Merge merge, Progress progress) throws IOException {
        if (!image.configuration().id().equals(id)) {
            throw new IOException("its configuration has the digest %s, not %s"
                    .formatted(image.configuration().id(), id));
        }
        try {
            merges.acquire();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        try {
            String label = Digests.hex(id).substring(0, SHORT_ID_DIGITS);
            List<Tier> tiers = merge.run(new LayerMerger(image.layers(), draft.folder, label, progress));
            Catalog.describe(draft.folder, image.configuration(), tiers);
            return draft.folder;
        } finally {
            merges.release();
        }
    }
}
