package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.support.syntax.MountSyntax;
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
    static List<MountSpec> read(Fields request, Fields host, Map<String, String> labels, Vms others) {
        List<MountSpec> mounts = new ArrayList<>();
        host.texts("Binds").forEach(bind -> mounts.add(bind(bind)));
        host.objects("Mounts").forEach(mount -> mounts.add(mount(mount)));
        for (String target : request.keys("Volumes")) {
            if (mounts.stream().noneMatch(mount -> isAt(mount, target))) {
                mounts.add(MountSpec.Volume.unnamed(target));
            }
        }
        List<MountSpec> inheritable = anonymousVolumesOfService(labels, others);
        return mounts.stream().map(mount -> handedOn(mount, inheritable)).toList();
    }

    /** Empty for a container that is no Compose service's: a volume that a user names is never removed with it. */
    private static List<MountSpec> anonymousVolumesOfService(Map<String, String> labels, Vms vms) {
        if (!labels.keySet().containsAll(SERVICE_LABELS)) {
            return List.of();
        }
        return vms.list().stream()
                .map(Vm::info)
                .filter(vm -> SERVICE_LABELS.stream()
                        .allMatch(key ->
                                Objects.equals(labels.get(key), vm.labels().get(key))))
                .flatMap(vm -> vm.mounts().stream())
                .filter(MountSpec::anonymous)
                .toList();
    }

    /** Compose names the old container's anonymous volumes in its successor, and {@code down -v} must still find them. */
    private static MountSpec handedOn(MountSpec asked, List<MountSpec> inheritable) {
        return !(asked instanceof MountSpec.Volume) || asked.anonymous()
                ? asked
                : inheritable.stream()
                        .filter(had -> had.source().equals(asked.source()) && isAt(had, asked.target()))
                        .findFirst()
                        .map(had -> had.withReadOnly(asked.readOnly()))
                        .orElse(asked);
    }

    private static boolean isAt(MountSpec mount, String target) {
        return Path.of(mount.target()).normalize().equals(Path.of(target).normalize());
    }

    private static MountSpec bind(String text) {
        return MountSyntax.shareOrVolume(
                text, (source, target) -> share(source, target, true), MountSpec.Volume::named);
    }

    private static MountSpec mount(Fields mount) {
        String type = mount.text("Type");
        String source = mount.text("Source");
        String target = mount.text("Target");
        mount.ignore("Consistency");
        Fields bindOptions = mount.object("BindOptions");
        bindOptions.allow("Propagation", "rprivate", "private");
        if (!type.equals(source.startsWith("/") ? "bind" : "volume")) {
            throw RametException.invalid("cannot mount " + target
                    + ": Ramet mounts volumes by name, and binds by absolute path, but no " + type);
        }
        MountSpec asked = type.equals("bind")
                ? share(source, target, bindOptions.flag("CreateMountpoint"))
                : volume(source, target);
        return MountSyntax.withOptions(
                asked.withReadOnly(mount.flag("ReadOnly")),
                mount.object("VolumeOptions").flag("NoCopy") ? List.of("nocopy") : List.of());
    }

    private static MountSpec volume(String name, String target) {
        return name.isEmpty() ? MountSpec.Volume.unnamed(target) : MountSpec.Volume.named(name, target);
    }

    private static MountSpec share(String source, String target, boolean create) {
        if (target.endsWith("/docker.sock")) {
            throw RametException.invalid(
                    "a VM is never given Docker's socket, which would let it out; for Testcontainers, set TESTCONTAINERS_RYUK_DISABLED=true");
        }
        try {
            if (create && source.startsWith("/") && !Files.exists(Path.of(source))) {
                // The daemon's own mask would close the folder to the container's users.
                Files.setPosixFilePermissions(
                        Files.createDirectories(Path.of(source)), PosixFilePermissions.fromString("rwxr-xr-x"));
            }
        } catch (IOException e) {
            throw RametException.cannot("create " + source, e);
        }
        return MountSpec.Share.of(source, target);
    }
}
