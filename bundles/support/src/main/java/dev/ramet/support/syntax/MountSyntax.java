package dev.ramet.support.syntax;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.MountSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads mounts as {@code -v}, {@code --tmpfs} and {@code --mount} take them. */
public final class MountSyntax {
    private static final List<List<String>> CHOICES =
            List.of(List.of("ro", "rw"), List.of("suid", "nosuid"), List.of("dev", "nodev"));

    /** Labels for SELinux, hints for speed, and defaults. */
    private static final Set<String> WITHOUT_EFFECT = Set.of(
            "z",
            "Z",
            "consistent",
            "cached",
            "delegated",
            "rprivate",
            "private",
            "noatime",
            "relatime",
            "notmpcopyup",
            "rslave",
            "slave");

    /** Makes a mount of a source and a target. */
    public interface Kind {
        MountSpec of(String source, String target);
    }

    private MountSyntax() {}

    /** As for {@code -v}: a path is shared, a name is a volume's, and a target alone gets an anonymous volume. */
    public static MountSpec shareOrVolume(String text, Kind share, Kind volume) {
        return text.startsWith("/") && !text.contains(":")
                ? MountSpec.Volume.unnamed(text)
                : parse(
                        text,
                        (source, target) -> (source.matches("(?s)[.~].*|.*/.*") ? share : volume).of(source, target));
    }

    public static MountSpec parse(String text, Kind kind) {
        List<String> parts = List.of(text.split(":", -1));
        if (parts.size() < 2 || parts.size() > 3 || parts.contains("")) {
            throw RametException.invalid(
                    "\"" + text + "\" is not SOURCE:GUEST[:OPTIONS]; for a path with a colon, give a link to it");
        }
        return withOptions(
                kind.of(parts.get(0), parts.get(1)),
                parts.size() == 3 ? List.of(parts.get(2).split(",", -1)) : List.of());
    }

    /** Reads {@code TARGET[:OPTIONS]}. */
    public static MountSpec tmpfs(String text) {
        String[] parts = text.split(":", 2);
        return withOptions(
                MountSpec.Tmpfs.at(parts[0]),
                parts.length < 2 || parts[1].isEmpty() ? List.of() : List.of(parts[1].split(",", -1)));
    }

    /** Reads {@code type=bind|volume|tmpfs,source=S,target=T} and further options. */
    public static MountSpec keyed(String text, Kind share) {
        Map<String, String> keys = new HashMap<>(Map.of("type", "volume", "source", "", "target", "", "subpath", ""));
        List<String> options = new ArrayList<>();
        for (String item : text.split(",", -1)) {
            String[] pair = item.split("=", 2);
            String key = pair[0].toLowerCase(Locale.ROOT).replaceFirst("^(volume|tmpfs|bind)-", "");
            String value = pair.length > 1 ? pair[1] : "true";
            switch (key) {
                case "type", "subpath" -> keys.put(key, value);
                case "source", "src" -> keys.put("source", value);
                case "target", "destination", "dst", "dest" -> keys.put("target", value);
                case "size" -> options.add("size=" + Quantities.bytes(value));
                case "mode" -> options.add("mode=" + value);
                case "propagation", "consistency" -> options.add(value);
                default -> {
                    if (!value.matches("(?i)true|1|false|0")) {
                        throw RametException.invalid("--mount has no option \"" + item + "\"");
                    } else if (value.matches("(?i)true|1")) {
                        options.add(key.equals("readonly") ? "ro" : key);
                    }
                }
            }
        }
        return withOptions(
                ofType(
                        keys.getOrDefault("type", ""),
                        keys.getOrDefault("source", ""),
                        keys.getOrDefault("target", ""),
                        keys.getOrDefault("subpath", ""),
                        share),
                options);
    }

    /** For a front end that gets the parts one by one. A volume with no source is an anonymous one. */
    public static MountSpec ofType(String type, String source, String target, String subpath, Kind share) {
        if (target.isEmpty()
                || (type.equals("bind") && source.isEmpty())
                || (!type.equals("volume") && !subpath.isEmpty())) {
            throw RametException.invalid(
                    "a mount needs a target, a bind needs a source, and only a volume has a subpath");
        }
        return switch (type) {
            case "bind" -> share.of(source, target);
            case "volume" ->
                (source.isEmpty() ? MountSpec.Volume.unnamed(target) : MountSpec.Volume.named(source, target))
                        .withSubpath(subpath);
            case "tmpfs" -> MountSpec.Tmpfs.at(target);
            default ->
                throw RametException.invalid(
                        "cannot mount " + target + ": the type is bind, volume or tmpfs, not \"" + type + "\"");
        };
    }

    /** Refuses Docker's socket, by which a guest could start a VM with any of the host's files. */
    public static void requireNoDockerSocket(String source, String target) {
        if (source.endsWith("/docker.sock") || target.endsWith("/docker.sock")) {
            throw RametException.invalid("a VM is never given Docker's socket, which would let it out");
        }
    }

    /** Applies options such as {@code ro} and {@code live}. */
    public static MountSpec withOptions(MountSpec mount, List<String> options) {
        requireKnown(mount, options);
        MountSpec.Access had = mount.access();
        MountSpec.Access access = new MountSpec.Access(
                options.contains("ro") || (had.readOnly() && !options.contains("rw")),
                options.contains("suid") || (had.setuid() && !options.contains("nosuid")),
                options.contains("dev") || (had.devices() && !options.contains("nodev")));
        return switch (mount.allowing(access)) {
            case MountSpec.Share share ->
                new MountSpec.Share(
                        share.source(),
                        share.target(),
                        access,
                        share.driver(),
                        share.live() || options.contains("live"));
            case MountSpec.Volume volume -> volume.withNoCopy(volume.noCopy() || options.contains("nocopy"));
            case MountSpec.Tmpfs tmpfs ->
                new MountSpec.Tmpfs(
                        tmpfs.target(),
                        access,
                        options.lastIndexOf("exec") > options.lastIndexOf("noexec"),
                        options.stream().filter(option -> option.contains("=")).toList());
            case MountSpec other -> other;
        };
    }

    private static void requireKnown(MountSpec mount, List<String> options) {
        Stream<String> own = switch (mount) {
            case MountSpec.Share _ -> Stream.of("live");
            case MountSpec.Volume _ -> Stream.of("nocopy");
            case MountSpec.Tmpfs _ -> Stream.of("exec", "noexec");
            case MountSpec.Disk _, MountSpec.PackedFolder _ -> Stream.empty();
        };
        List<String> known =
                Stream.concat(CHOICES.stream().flatMap(List::stream), own).toList();
        for (String option : options) {
            // A tmpfs checks its settings itself.
            boolean isSetting = mount instanceof MountSpec.Tmpfs && option.contains("=");
            if (!isSetting && !known.contains(option) && !WITHOUT_EFFECT.contains(option)) {
                throw RametException.invalid("the mount at %s has the unknown option \"%s\"; there are %s"
                        .formatted(mount.target(), option, String.join(", ", known)));
            }
        }
        CHOICES.stream().filter(options::containsAll).findFirst().ifPresent(choice -> {
            throw RametException.invalid(
                    "the mount at " + mount.target() + " cannot be both " + String.join(" and ", choice));
        });
    }
}
