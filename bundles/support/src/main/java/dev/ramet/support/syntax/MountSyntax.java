package dev.ramet.support.syntax;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.MountSpec;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads {@code [SOURCE:]TARGET[:OPTIONS]}. */
public final class MountSyntax {
    private static final List<List<String>> CHOICES =
            List.of(List.of("ro", "rw"), List.of("suid", "nosuid"), List.of("dev", "nodev"));

    /** Labels for SELinux, hints for the file sharing of macOS, and the default propagation. */
    private static final Set<String> WITHOUT_EFFECT =
            Set.of("z", "Z", "consistent", "cached", "delegated", "rprivate", "private");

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

    /** Applies options such as {@code ro} and {@code live}. */
    public static MountSpec withOptions(MountSpec mount, List<String> options) {
        requireKnown(mount, options);
        MountSpec.Access had = mount.access();
        MountSpec.Access access = new MountSpec.Access(
                options.contains("ro") || (had.readOnly() && !options.contains("rw")),
                options.contains("suid") || (had.setuid() && !options.contains("nosuid")),
                options.contains("dev") || (had.devices() && !options.contains("nodev")));
        String source = mount.source();
        String target = mount.target();
        return switch (mount) {
            case MountSpec.Share share ->
                new MountSpec.Share(source, target, access, share.driver(), share.live() || options.contains("live"));
            case MountSpec.Volume volume ->
                new MountSpec.Volume(
                        source, target, access, volume.anonymous(), volume.noCopy() || options.contains("nocopy"));
            case MountSpec.Disk _ -> new MountSpec.Disk(source, target, access);
            case MountSpec.PackedFolder _ -> new MountSpec.PackedFolder(source, target, access);
        };
    }

    private static void requireKnown(MountSpec mount, List<String> options) {
        Stream<String> own = switch (mount) {
            case MountSpec.Share _ -> Stream.of("live");
            case MountSpec.Volume _ -> Stream.of("nocopy");
            case MountSpec.Disk _, MountSpec.PackedFolder _ -> Stream.empty();
        };
        List<String> known =
                Stream.concat(CHOICES.stream().flatMap(List::stream), own).toList();
        for (String option : options) {
            if (!known.contains(option) && !WITHOUT_EFFECT.contains(option)) {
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
