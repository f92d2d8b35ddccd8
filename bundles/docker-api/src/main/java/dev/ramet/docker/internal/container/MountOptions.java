package dev.ramet.docker.internal.container;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.support.InheritedMounts;
import dev.ramet.support.syntax.MountSyntax;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The binds and volumes of a request. */
final class MountOptions {
    private static final List<String> SERVICE_LABELS =
            List.of("com.docker.compose.project", "com.docker.compose.service");

    private MountOptions() {}

    /** The other VMs are those that may hand an anonymous volume on. */
    static List<MountSpec> read(Fields request, Fields host, Map<String, String> labels, Containers others) {
        List<MountSpec> own = new ArrayList<>();
        host.texts("Binds").forEach(bind -> own.add(bind(bind)));
        host.objects("Mounts").forEach(mount -> own.add(mount(mount)));
        host.textsByKey("Tmpfs").forEach((target, options) -> own.add(MountSyntax.tmpfs(target + ":" + options)));
        List<MountSpec> mounts = new ArrayList<>(InheritedMounts.addTo(
                own, host.texts("VolumesFrom"), name -> others.get(name).vm()));
        for (String target : request.keys("Volumes")) {
            if (mounts.stream().noneMatch(mount -> isAt(mount, target))) {
                mounts.add(MountSpec.Volume.unnamed(target));
            }
        }
        List<MountSpec> inheritable = anonymousVolumesOfService(labels, others);
        return mounts.stream().map(mount -> handedOn(mount, inheritable)).toList();
    }

    /** Makes the missing folders of each bind, and of each mount that asks for it. To be called once the request has been accepted. */
    static void createSources(SentFields sent) {
        Stream.concat(
                        sent.binds().stream().filter(bind -> bind.contains(":")).map(bind -> bind.split(":", 2)[0]),
                        sent.mounts().stream()
                                .map(mount -> new Fields("", mount))
                                .filter(mount -> mount.text("Type").equals("bind")
                                        && mount.object("BindOptions").flag("CreateMountpoint"))
                                .map(mount -> mount.text("Source")))
                .filter(source -> source.startsWith("/") && !Files.exists(Path.of(source)))
                .forEach(source -> {
                    try {
                        // The daemon's own mask would close the folder to the container's users.
                        Files.setPosixFilePermissions(
                                Files.createDirectories(Path.of(source)), PosixFilePermissions.fromString("rwxr-xr-x"));
                    } catch (IOException e) {
                        throw RametException.cannot("create " + source, e);
                    }
                });
    }

    /** By volume, the labels that its mount asks for. They count only if the volume is new. */
    static Map<String, Map<String, String>> volumeLabels(List<JsonNode> mounts) {
        Map<String, Map<String, String>> labels = new HashMap<>();
        for (JsonNode sent : mounts) {
            Fields mount = new Fields("", sent);
            labels.put(mount.text("Source"), mount.object("VolumeOptions").textsByKey("Labels"));
        }

        return labels;
    }

    /** Empty for a container that is no Compose service's: a volume that a user names is never removed with it. */
    private static List<MountSpec> anonymousVolumesOfService(Map<String, String> labels, Containers others) {
        if (!labels.keySet().containsAll(SERVICE_LABELS)) {
            return List.of();
        }
        return others.vms().list().stream()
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
        return MountSyntax.shareOrVolume(text, MountOptions::share, MountSpec.Volume::named);
    }

    private static MountSpec mount(Fields mount) {
        Fields bind = mount.object("BindOptions");
        Fields volume = mount.object("VolumeOptions");
        Fields tmpfs = mount.object("TmpfsOptions");
        mount.ignore("Consistency");
        bind.flag("CreateMountpoint");
        volume.ignore("Labels");
        volume.object("DriverConfig").allow("Name", "local");
        List<String> options = new ArrayList<>(List.of(
                bind.text("Propagation"),
                mount.flag("ReadOnly") ? "ro" : "",
                volume.flag("NoCopy") ? "nocopy" : "",
                "size=" + tmpfs.number("SizeBytes"),
                "mode=" + Long.toOctalString(tmpfs.number("Mode"))));
        tmpfs.peek("Options").forEach(option -> options.add(option.path(0).asText()));
        tmpfs.ignore("Options");
        options.removeIf(option -> option.isEmpty() || option.endsWith("=0"));
        return MountSyntax.withOptions(
                MountSyntax.ofType(
                        mount.text("Type"),
                        mount.text("Source"),
                        mount.text("Target"),
                        volume.text("Subpath"),
                        MountOptions::share),
                options);
    }

    private static MountSpec share(String source, String target) {
        MountSyntax.requireNoDockerSocket(source, target);
        return MountSpec.Share.of(source, target);
    }
}
