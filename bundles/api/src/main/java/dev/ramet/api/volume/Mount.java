package dev.ramet.api.volume;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Something of the host's that a container sees at a path.
 *
 * @param driver the {@link VolumeDriver} of a share; empty for the other kinds
 * @param source an absolute path on the host, or a volume's name; empty asks for a new anonymous volume
 * @param target an absolute path in the container
 * @param setuid whether setuid programs and file capabilities work there, and may be made in a share
 * @param devices the same for device nodes
 * @param live whether the clones of the VM write a share's folder on the host too, in place of a copy each
 * @param anonymous whether a volume is removed with the VM when that is asked for
 * @param noCopy whether an empty volume stays empty, in place of being filled from the image
 */
public record Mount(
        Kind kind,
        String driver,
        String source,
        String target,
        boolean readOnly,
        boolean setuid,
        boolean devices,
        boolean live,
        boolean anonymous,
        boolean noCopy) {

    /** Where its files are. All but a share are drives of the VM. */
    public enum Kind {
        /** In a folder or file of the host. */
        SHARE,
        /** In an image file. */
        DISK,
        /** In a copy of a folder, made with the VM. */
        PACKED_FOLDER,
        /** In one of the {@link Volumes}, which is made if there is none of that name. */
        VOLUME
    }

    private static final List<List<String>> CHOICES =
            List.of(List.of("ro", "rw"), List.of("suid", "nosuid"), List.of("dev", "nodev"));

    /** Labels for SELinux, hints for the file sharing of macOS, and the default propagation. */
    private static final Set<String> WITHOUT_EFFECT =
            Set.of("z", "Z", "consistent", "cached", "delegated", "rprivate", "private");

    public Mount {
        requireNonNull(kind);
        requireNonNull(driver);
        requireNonNull(source);
        requireNonNull(target);
    }

    /** A writable one, with no options. A share gets the driver {@code fuse}. */
    public static Mount of(Kind kind, String source, String target) {
        return new Mount(
                kind, kind == Kind.SHARE ? "fuse" : "", source, target, false, false, false, false, false, false);
    }

    /** A new volume that Ramet names. It takes the place of a folder of the image, and so allows all that the image may hold. */
    public static Mount anonymousVolume(String target) {
        return new Mount(Kind.VOLUME, "", "", target, false, true, true, false, true, false);
    }

    public Mount at(String newSource, String newTarget) {
        return new Mount(kind, driver, newSource, newTarget, readOnly, setuid, devices, live, anonymous, noCopy);
    }

    public Mount withDriver(String name) {
        return new Mount(kind, name, source, target, readOnly, setuid, devices, live, anonymous, noCopy);
    }

    public Mount withReadOnly(boolean changed) {
        return new Mount(kind, driver, source, target, changed, setuid, devices, live, anonymous, noCopy);
    }

    /** Applies the options that follow the last colon of {@code -v}, such as {@code ro} and {@code live}. */
    public Mount withOptions(List<String> options) {
        List<String> known = Stream.concat(
                        CHOICES.stream().flatMap(List::stream),
                        switch (kind) {
                            case SHARE -> Stream.of("live");
                            case VOLUME -> Stream.of("nocopy");
                            case DISK, PACKED_FOLDER -> Stream.<String>empty();
                        })
                .toList();
        for (String option : options) {
            if (!known.contains(option) && !WITHOUT_EFFECT.contains(option)) {
                throw new RametException("the mount at %s has the unknown option \"%s\"; there are %s"
                        .formatted(target, option, String.join(", ", known)));
            }
        }
        CHOICES.stream().filter(options::containsAll).findFirst().ifPresent(choice -> {
            throw new RametException("the mount at " + target + " cannot be both " + String.join(" and ", choice));
        });
        return new Mount(
                kind,
                driver,
                source,
                target,
                options.contains("ro") || (readOnly && !options.contains("rw")),
                options.contains("suid") || (setuid && !options.contains("nosuid")),
                options.contains("dev") || (devices && !options.contains("nodev")),
                live || options.contains("live"),
                anonymous,
                noCopy || options.contains("nocopy"));
    }

    /** Whether it is an anonymous volume that is made for its VM, and not one that an earlier VM hands on. */
    public boolean makesVolume() {
        return anonymous && source.isEmpty();
    }
}
