package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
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
import java.util.Map;
import java.util.Objects;

/** The binds and volumes of a request. */
final class MountOptions {
    private static final List<String> SERVICE_LABELS =
            List.of("com.docker.compose.project", "com.docker.compose.service");

    private MountOptions() {}

    /** The other VMs are those that may hand an anonymous volume on. */
    static List<Mount> read(Fields request, Fields host, Map<String, String> labels, Vms others) {
        List<Mount> mounts = new ArrayList<>();
        host.texts("Binds").forEach(bind -> mounts.add(bind(bind)));
        host.objects("Mounts").forEach(mount -> mounts.add(mount(mount)));
        for (String target : request.keys("Volumes")) {
            if (mounts.stream().noneMatch(mount -> isAt(mount, target))) {
                mounts.add(Mount.anonymousVolume(target));
            }
        }
        List<Mount> inheritable = anonymousVolumesOfService(labels, others);
        return mounts.stream().map(mount -> handedOn(mount, inheritable)).toList();
    }

    /** Empty for a container that is no Compose service's: a volume that a user names is never removed with it. */
    private static List<Mount> anonymousVolumesOfService(Map<String, String> labels, Vms vms) {
        if (!labels.keySet().containsAll(SERVICE_LABELS)) {
            return List.of();
        }
        return vms.list().stream()
                .map(Vm::info)
                .filter(vm -> SERVICE_LABELS.stream()
                        .allMatch(key ->
                                Objects.equals(labels.get(key), vm.labels().get(key))))
                .flatMap(vm -> vm.mounts().stream())
                .filter(Mount::anonymous)
                .toList();
    }

    /** Compose names the old container's anonymous volumes in its successor, and {@code down -v} must still find them. */
    private static Mount handedOn(Mount asked, List<Mount> inheritable) {
        return asked.kind() != Mount.Kind.VOLUME || asked.anonymous()
                ? asked
                : inheritable.stream()
                        .filter(had -> had.source().equals(asked.source()) && isAt(had, asked.target()))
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
