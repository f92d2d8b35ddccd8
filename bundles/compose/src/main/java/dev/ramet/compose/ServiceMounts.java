package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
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

    List<Mount> read(String service, Value listed) {
        return listed.items().stream()
                .flatMap(item -> item
                        .check(() -> item.isMapping()
                                ? longForm(service, item)
                                : Optional.of(shortForm(service, item.text())))
                        .stream())
                .toList();
    }

    private Mount shortForm(String service, String text) {
        List<String> parts = List.of(text.split(":", -1));
        if (parts.size() > 3 || parts.contains("")) {
            throw new RametException("\"" + text + "\" is not [SOURCE:]TARGET[:OPTIONS]");
        }
        return parts.size() == 1
                ? Mount.anonymousVolume(text)
                : mount(
                        service,
                        parts.get(0).matches("[./~].*"),
                        parts.get(0),
                        parts.get(1),
                        parts.size() == 3 ? List.of(parts.get(2).split(",")) : List.of());
    }

    private Optional<Mount> longForm(String service, Value item) {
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
            throw new RametException(file.resolve(source.text()) + " does not exist");
        }
        return Optional.of(
                type.equals("volume") && !source.isPresent()
                        ? Mount.anonymousVolume(target).withOptions(options)
                        : mount(service, type.equals("bind"), source.text(), target, options));
    }

    private Mount mount(String service, boolean isPath, String source, String target, List<String> options) {
        if (isPath) {
            return Mount.of(Mount.Kind.SHARE, file.resolve(source).toString(), target)
                    .withOptions(options);
        }
        Volume volume = declared.get(source);
        if (volume == null) {
            throw new RametException(
                    "the volume " + source + " is not declared under volumes; a path starts with . or /");
        }
        boolean readOnly = options.contains("ro");
        User other = users.putIfAbsent(source, new User(service, readOnly));
        if (other != null && !(other.readOnly() && readOnly)) {
            throw new RametException(
                    "the volume %s is a disk, which %s mounts too; only readers can share one, so share a folder instead"
                            .formatted(source, other.service()));
        }
        return Mount.of(Mount.Kind.VOLUME, volume.name(), target).withOptions(options);
    }
}
