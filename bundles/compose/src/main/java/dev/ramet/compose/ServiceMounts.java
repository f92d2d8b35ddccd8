package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.support.syntax.MountSyntax;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the file's named volumes, and each service's {@code volumes}. */
final class ServiceMounts {

    private record Volume(String name, boolean external) {}

    private record User(String service, boolean readOnly) {}

    private final ComposeFile file;
    private final Map<String, Volume> declared = new LinkedHashMap<>();
    private final Map<String, User> users = new HashMap<>();

    ServiceMounts(ComposeFile file, String group, Value volumes) {
        this.file = file;
        volumes.entries().forEach((key, value) -> {
            boolean external = value.get("external").flagOr(false);
            ComposeFile.onlyAs(value.get("driver"), "local");
            declared.put(key, new Volume(value.get("name").textOr(external ? key : group + "_" + key), external));
            value.noOtherKeys();
        });
    }

    /** Of the services read so far. As in Compose, a volume that none mounts is no part of the project. */
    List<String> ownVolumes() {
        return declared.entrySet().stream()
                .filter(entry -> users.containsKey(entry.getKey()))
                .map(Map.Entry::getValue)
                .filter(volume -> !volume.external())
                .map(Volume::name)
                .toList();
    }

    List<MountSpec> read(String service, Value listed) {
        return listed.items().stream()
                .flatMap(item -> item
                        .check(() -> item.isMapping()
                                ? longForm(service, item)
                                : Optional.of(shortForm(service, item.text())))
                        .stream())
                .toList();
    }

    private MountSpec shortForm(String service, String text) {
        return used(
                service,
                MountSyntax.shareOrVolume(
                        text,
                        (source, target) -> source.matches("(?s)[./~].*")
                                ? share(source, target)
                                : MountSpec.Volume.named(source, target),
                        MountSpec.Volume::named));
    }

    private Optional<MountSpec> longForm(String service, Value item) {
        String type = item.get("type").text();
        Value source = item.get("source");
        String target = item.get("target").text();
        List<String> options = new ArrayList<>();
        if (item.get("read_only").flagOr(false)) {
            options.add("ro");
        }
        if (item.get("volume").get("nocopy").flagOr(false)) {
            options.add("nocopy");
        }
        if (item.get("x-ramet").get("live").flagOr(false)) {
            options.add("live");
        }
        boolean create = item.get("bind").get("create_host_path").flagOr(false);
        item.get("bind").noOtherKeys();
        item.get("volume").noOtherKeys();
        item.get("x-ramet").noOtherKeys();
        item.get("consistency");
        item.noOtherKeys();
        if (!type.equals("bind") && !type.equals("volume")) {
            item.get("type").unsupported("it can be bind or volume");
            return Optional.empty();
        }
        if (type.equals("bind") && !create && !Files.exists(file.resolve(source.text()))) {
            throw RametException.invalid(file.resolve(source.text()) + " does not exist");
        }
        MountSpec mount = type.equals("bind")
                ? share(source.text(), target)
                : source.isPresent() ? MountSpec.Volume.named(source.text(), target) : MountSpec.Volume.unnamed(target);
        return Optional.of(used(service, MountSyntax.withOptions(mount, options)));
    }

    private MountSpec share(String source, String target) {
        return MountSpec.Share.of(file.resolve(source).toString(), target);
    }

    /** Notes who mounts a named volume, and gives it its full name. */
    private MountSpec used(String service, MountSpec mount) {
        if (!(mount instanceof MountSpec.Volume) || mount.anonymous()) {
            return mount;
        }
        Volume volume = declared.get(mount.source());
        if (volume == null) {
            throw RametException.invalid(
                    "the volume " + mount.source() + " is not declared under volumes; a path starts with . or /");
        }
        User other = users.putIfAbsent(mount.source(), new User(service, mount.readOnly()));
        if (other != null && !(other.readOnly() && mount.readOnly())) {
            throw RametException.unsupported(
                    "the volume %s is a disk, which %s mounts too; only readers can share one, so share a folder instead"
                            .formatted(mount.source(), other.service()));
        }
        return mount.at(volume.name(), mount.target());
    }
}
