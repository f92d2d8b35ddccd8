package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vms;
import dev.ramet.api.volume.Mount;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Fields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** The binds and volumes of a request. */
final class MountOptions {
    private MountOptions() {}

    /** The other VMs are those that may hand an anonymous volume on. */
    static List<Mount> read(Fields request, Fields host, boolean autoRemove, Vms others) {
        List<Mount> mounts = new ArrayList<>();
        host.texts("Binds").forEach(bind -> mounts.add(bind(bind)));
        host.objects("Mounts").forEach(mount -> mounts.add(mount(mount)));
        for (String target : request.keys("Volumes")) {
            if (mounts.stream().noneMatch(mount -> isAt(mount, target))) {
                mounts.add(Mount.anonymousVolume(target));
            }
        }
        return autoRemove
                ? mounts
                : mounts.stream().map(mount -> handedOn(mount, others)).toList();
    }

    /** Compose names the old container's anonymous volumes in its successor, and {@code down -v} must still find them. */
    private static Mount handedOn(Mount asked, Vms others) {
        return asked.kind() != Mount.Kind.VOLUME || asked.anonymous()
                ? asked
                : others.list().stream()
                        .flatMap(vm -> vm.info().mounts().stream())
                        .filter(had ->
                                had.anonymous() && had.source().equals(asked.source()) && isAt(had, asked.target()))
                        .findFirst()
                        .map(had -> had.withReadOnly(asked.readOnly()))
                        .orElse(asked);
    }

    private static boolean isAt(Mount mount, String target) {
        return Path.of(mount.target()).normalize().equals(Path.of(target).normalize());
    }

    private static Mount bind(String text) {
        String[] parts = text.split(":", -1);
        if (parts.length == 1) {
            return Mount.anonymousVolume(text);
        }
        if (parts.length > 3) {
            throw DockerError.invalid("\"" + text + "\" is not SOURCE:TARGET[:OPTIONS]");
        }
        return (parts[0].startsWith("/") ? share(parts[0], parts[1], true) : volume(parts[0], parts[1]))
                .withOptions(parts.length > 2 ? List.of(parts[2].split(",")) : List.of());
    }

    private static Mount mount(Fields mount) {
        String type = mount.text("Type");
        String source = mount.text("Source");
        String target = mount.text("Target");
        mount.ignore("Consistency");
        Fields bindOptions = mount.object("BindOptions");
        bindOptions.allow("Propagation", "rprivate", "private");
        if (!type.equals(source.startsWith("/") ? "bind" : "volume")) {
            throw DockerError.invalid("cannot mount " + target
                    + ": Ramet mounts volumes by name, and binds by absolute path, but no " + type);
        }
        return (type.equals("bind")
                        ? share(source, target, bindOptions.flag("CreateMountpoint"))
                        : volume(source, target))
                .withReadOnly(mount.flag("ReadOnly"))
                .withOptions(mount.object("VolumeOptions").flag("NoCopy") ? List.of("nocopy") : List.of());
    }

    private static Mount volume(String name, String target) {
        return name.isEmpty() ? Mount.anonymousVolume(target) : Mount.of(Mount.Kind.VOLUME, name, target);
    }

    private static Mount share(String source, String target, boolean create) {
        if (target.endsWith("/docker.sock")) {
            throw DockerError.invalid(
                    "a VM is never given Docker's socket, which would let it out; for Testcontainers, set TESTCONTAINERS_RYUK_DISABLED=true");
        }
        try {
            if (create && !Files.exists(Path.of(source))) {
                // The daemon's own mask would close the folder to the container's users.
                Files.setPosixFilePermissions(
                        Files.createDirectories(Path.of(source)), PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        } catch (IOException e) {
            throw RametException.cannot("create " + source, e);
        }
        return Mount.of(Mount.Kind.SHARE, source, target);
    }
}
