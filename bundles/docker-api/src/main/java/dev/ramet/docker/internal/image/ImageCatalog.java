package dev.ramet.docker.internal.image;

import dev.ramet.api.Architecture;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.service.Event;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.SnapshotWorkload;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.support.Digests;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds images and snapshots by the names and ids that Docker's clients use. */
public record ImageCatalog(Services services) {
    /** Stands in for Testcontainers' reaper, which is never pulled. */
    public static final String REAPERS_IMAGE = "builtin/busybox";

    /** The image that a container was made from. */
    public record Origin(String name, String id) {}

    public DockerImage get(String reference) {
        return find(reference).orElseThrow(() -> RametException.notFound("No such image: " + reference));
    }

    /** The one that a container of this platform is made from. Told that there is none, a client pulls it. */
    public DockerImage get(String reference, Architecture architecture) {
        DockerImage found = get(reference);
        if (found.snapshot() != null || found.architecture() == architecture || isReaper(reference)) {
            return found;
        }
        try {
            return describe(services.images()
                    .resolve(
                            DockerImage.shorten(reference),
                            PullPolicy.NEVER,
                            architecture,
                            services.caller(Progress.SILENT)));
        } catch (RametException other) {
            throw new RametException(
                    RametException.Kind.NOT_FOUND,
                    "No such image: %s for %s; the stored one is for %s"
                            .formatted(
                                    reference,
                                    architecture.platform(),
                                    found.architecture().platform()),
                    other);
        }
    }

    public static boolean isReaper(String reference) {
        return reference.matches("(.*/)?testcontainers/ryuk([:@].*)?");
    }

    public Optional<DockerImage> find(String reference) {
        if (isReaper(reference)) {
            return Optional.of(describe(services.images().resolve(REAPERS_IMAGE, services.caller(Progress.SILENT))));
        }
        if (reference.startsWith(DockerImage.SNAPSHOTS)) {
            String tag = reference.substring(DockerImage.SNAPSHOTS.length()).replaceFirst(":latest$", "");
            // Docker's names are in lower case.
            List<SnapshotInfo> alike = listSnapshots()
                    .filter(one -> tag.equalsIgnoreCase(one.name()))
                    .toList();
            return alike.stream()
                    .filter(one -> alike.size() == 1 || tag.equals(one.name()))
                    .findFirst()
                    .map(this::describe);
        }
        String name = DockerImage.shorten(reference);
        String start = Digests.hex(reference);
        return stored(name)
                .map(this::describe)
                .or(() -> name.contains("@")
                        ? services.images().list().stream()
                                .map(this::describe)
                                .filter(image -> image.digests().contains(name))
                                .findFirst()
                        : listSnapshots()
                                .filter(one -> start.length() >= 12
                                        && Digests.hex(DockerImage.idOf(one)).startsWith(start))
                                .findFirst()
                                .map(this::describe));
    }

    /** Newest first. */
    public List<DockerImage> list() {
        return Stream.concat(
                        services.images().list().stream().map(this::describe),
                        listSnapshots().map(this::describe))
                .sorted(Comparator.comparing(DockerImage::created).reversed())
                .toList();
    }

    /** A clone's is its snapshot, as long as that is listed; so a fork's is that of its source. */
    public Origin originOf(VmInfo vm) {
        return listed(vm.snapshot(), vm.created())
                .map(snapshot -> new Origin(DockerImage.nameOf(snapshot), DockerImage.idOf(snapshot)))
                .orElseGet(() -> new Origin(vm.image(), vm.imageId()));
    }

    /** The name of that, for the VM of an event. */
    public String originOf(Event.Subject vm, Instant time) {
        return listed(vm.snapshot(), time).map(DockerImage::nameOf).orElse(vm.image());
    }

    /** How many words at the start of a command are the entrypoint of this image. */
    public int entrypointWords(String imageId, List<String> command) {
        return stored(imageId)
                .map(image -> image.config().entrypoint())
                .filter(entrypoint -> Collections.indexOfSubList(command, entrypoint) == 0)
                .map(List::size)
                .orElse(0);
    }

    /** Those that are published, and those that the image exposes. */
    public List<String> exposedPorts(String imageId, List<PublishedPort> published) {
        return Stream.concat(
                        stored(imageId).stream().flatMap(image -> image.config().exposedPorts().stream()),
                        published.stream().map(WorkloadConfig::guestSide))
                .map(port -> port.contains("/") ? port : port + "/tcp")
                .toList();
    }

    public Optional<Image> stored(String nameOrId) {
        try {
            return Optional.of(services.images().get(nameOrId));
        } catch (RametException absent) {
            return Optional.empty();
        }
    }

    DockerImage describe(Image image) {
        return DockerImage.of(image, services.images().details(image));
    }

    private DockerImage describe(SnapshotInfo snapshot) {
        SnapshotWorkload workload = services.snapshots().workload(snapshot.name());
        return DockerImage.of(
                snapshot,
                workload.architecture(),
                WorkloadConfig.of(
                        workload.process(),
                        entrypointWords(workload.imageId(), workload.process().arguments()),
                        workload.labels(),
                        workload.ports().stream().map(WorkloadConfig::guestSide).toList(),
                        workload.health()));
    }

    /** The snapshot that has had this name since before that time. */
    private Optional<SnapshotInfo> listed(@Nullable String name, Instant time) {
        try {
            return Optional.ofNullable(name)
                    .map(services.snapshots()::get)
                    .filter(one -> one.origin() == SnapshotInfo.Origin.USER
                            && !one.created().isAfter(time));
        } catch (RametException removed) {
            return Optional.empty();
        }
    }

    private Stream<SnapshotInfo> listSnapshots() {
        return services.snapshots().list().stream().filter(one -> one.origin() == SnapshotInfo.Origin.USER);
    }
}
