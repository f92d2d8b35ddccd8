package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the file's named volumes, and each service's {@code volumes}. */
final class ServiceMounts {
    /** Labels for SELinux, and hints for other hosts' file sharing. */
    private static final Set<String> IGNORED = Set.of("rw", "z", "Z", "cached", "delegated", "consistent");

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

    List<String> ownVolumes() {
        return declared.values().stream()
                .filter(volume -> !volume.external())
                .map(Volume::name)
                .toList();
    }

    List<Mount> read(String service, Value listed) {
        return listed.items().stream()
                .flatMap(item ->
                        item
                                .check(() ->
                                        item.isMapping() ? longForm(service, item) : shortForm(service, item.text()))
                                .stream())
                .toList();
    }

    private Optional<Mount> shortForm(String service, String text) {
        List<String> parts = List.of(text.split(":", -1));
        List<String> options = parts.size() == 3 ? List.of(parts.get(2).split(",")) : List.of();
        if (parts.size() > 3
                || parts.contains("")
                || !options.stream().allMatch(option -> option.equals("ro") || IGNORED.contains(option))) {
            throw new RametException("\"" + text + "\" is not [SOURCE:]TARGET[:ro]");
        }
        return parts.size() == 1
                ? Optional.empty()
                : Optional.of(mount(
                        service, parts.get(0).matches("[./~].*"), parts.get(0), parts.get(1), options.contains("ro")));
    }

    private Optional<Mount> longForm(String service, Value item) {
        String type = item.get("type").text();
        Value source = item.get("source");
        String target = item.get("target").text();
        boolean readOnly = item.get("read_only").flagOr(false);
        item.get("consistency");
        item.noOtherKeys();
        if (!type.equals("bind") && !type.equals("volume")) {
            item.get("type").unsupported("it can be bind or volume");
            return Optional.empty();
        }
        // An anonymous volume lasts as long as its container, and so does the VM's own disk.
        return type.equals("volume") && !source.isPresent()
                ? Optional.empty()
                : Optional.of(mount(service, type.equals("bind"), source.text(), target, readOnly));
    }

    private Mount mount(String service, boolean isPath, String source, String target, boolean readOnly) {
        if (isPath) {
            Path path = file.resolve(source);
            if (!Files.exists(path)) {
                throw new RametException(path + " does not exist");
            }
            return new Mount(Mount.Kind.SHARE, "fuse", path.toString(), target, readOnly, false, false);
        }
        Volume volume = declared.get(source);
        if (volume == null) {
            throw new RametException(
                    "the volume " + source + " is not declared under volumes; a path starts with . or /");
        }
        User other = users.putIfAbsent(source, new User(service, readOnly));
        if (other != null && !(other.readOnly() && readOnly)) {
            throw new RametException(
                    "the volume %s is a disk, which %s mounts too; only readers can share one, so share a folder instead"
                            .formatted(source, other.service()));
        }
        return new Mount(Mount.Kind.VOLUME, "", volume.name(), target, readOnly, false, false);
    }
}
