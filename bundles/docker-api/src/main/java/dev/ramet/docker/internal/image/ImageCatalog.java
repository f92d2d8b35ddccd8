package dev.ramet.docker.internal.image;

import dev.ramet.api.RametException;
import dev.ramet.api.image.Images;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.support.Digests;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds images and snapshots by the names and ids that Docker's clients use. */
public record ImageCatalog(Images images, Snapshots snapshots) {
    public DockerImage get(String reference) {
        return find(reference).orElseThrow(() -> DockerError.missing("No such image: " + reference));
    }

    public Optional<DockerImage> find(String reference) {
        if (reference.startsWith(DockerImage.SNAPSHOTS)) {
            String tag = reference.substring(DockerImage.SNAPSHOTS.length()).replaceFirst(":latest$", "");
            // Docker's names are in lower case.
            List<DockerImage> alike = listSnapshots()
                    .filter(one -> tag.equalsIgnoreCase(one.snapshot()))
                    .toList();
            return alike.stream()
                    .filter(one -> alike.size() == 1 || tag.equals(one.snapshot()))
                    .findFirst();
        }
        try {
            return Optional.of(DockerImage.of(images.get(DockerImage.shorten(reference))));
        } catch (RametException e) {
            String start = Digests.hex(reference);
            return listSnapshots()
                    .filter(one -> start.length() >= 12 && Digests.hex(one.id()).startsWith(start))
                    .findFirst();
        }
    }

    List<DockerImage> list() {
        return Stream.concat(images.list().stream().map(DockerImage::of), listSnapshots())
                .toList();
    }

    private Stream<DockerImage> listSnapshots() {
        return snapshots.list().stream()
                .filter(one -> one.origin() == SnapshotInfo.Origin.USER)
                .map(DockerImage::of);
    }
}
