package dev.ramet.compose;

import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.volume.Mount;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A project as a test runs it: beside the developer's own, and without touching that one's data. */
public final class Isolation {
    private Isolation() {}

    /** Writable folders are copied, the project's volumes are new, and ports are free ones. What is live, external or one file stays. */
    public static GroupSpec of(GroupSpec project) {
        GroupSpec isolated = project.map(service -> service.vm()
                .with(
                        service.vm().network(),
                        service.vm().ports().stream()
                                .map(port -> port.at(PublishedPort.LOOPBACK, 0))
                                .distinct()
                                .toList())
                .with(service.vm().mounts().stream()
                        .map(mount -> isolate(mount, project))
                        .toList()));
        return new GroupSpec(project.name(), project.directory(), isolated.services(), project.networks(), List.of());
    }

    private static Mount isolate(Mount mount, GroupSpec project) {
        if (mount.kind() == Mount.Kind.VOLUME && project.volumes().contains(mount.source())) {
            return Mount.anonymousVolume(mount.target()).withOptions(mount.noCopy() ? List.of("nocopy") : List.of());
        }
        if (mount.kind() != Mount.Kind.SHARE || mount.readOnly() || mount.live()) {
            return mount;
        }
        Path source = Path.of(mount.source());
        if (!Files.exists(source)) {
            return Mount.anonymousVolume(mount.target()).withOptions(List.of("nocopy"));
        }
        return Files.isDirectory(source) ? Mount.of(Mount.Kind.PACKED_FOLDER, mount.source(), mount.target()) : mount;
    }
}
