package dev.ramet.compose;

import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.support.syntax.MountSyntax;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A project as a test runs it: beside the developer's own, and without touching that one's data. */
public final class Isolation {
    private Isolation() {}

    /** Writable folders are copied, the project's volumes are new, and ports are free ones. What is live, external or one file stays. */
    public static GroupSpec of(GroupSpec project) {
        GroupSpec isolated = project.map(service -> service.vm()
                .withPorts(service.vm().ports().stream()
                        .map(port -> port.at(PublishedPort.LOOPBACK, 0))
                        .distinct()
                        .toList())
                .withMounts(service.vm().mounts().stream()
                        .map(mount -> isolate(mount, project))
                        .toList()));
        return new GroupSpec(project.name(), project.directory(), isolated.services(), project.networks(), List.of());
    }

    private static MountSpec isolate(MountSpec mount, GroupSpec project) {
        if (mount instanceof MountSpec.Volume volume && project.volumes().contains(mount.source())) {
            return MountSyntax.withOptions(
                    MountSpec.Volume.unnamed(mount.target()), volume.noCopy() ? List.of("nocopy") : List.of());
        }
        if (!(mount instanceof MountSpec.Share share) || share.readOnly() || share.live()) {
            return mount;
        }
        Path source = Path.of(mount.source());
        if (!Files.exists(source)) {
            return MountSyntax.withOptions(MountSpec.Volume.unnamed(mount.target()), List.of("nocopy"));
        }
        return Files.isDirectory(source)
                ? new MountSpec.PackedFolder(mount.source(), mount.target(), MountSpec.Access.WRITE)
                : mount;
    }
}
