package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that bring the host's files into a VM. */
final class MountOptions {
    private static final List<List<String>> CHOICES =
            List.of(List.of("ro", "rw"), List.of("suid", "nosuid"), List.of("dev", "nodev"));
    /** Podman's options for SELinux labels, which a VM has no need of. */
    private static final Set<String> IGNORED = Set.of("z", "Z");

    @Option(
            names = {"-v", "--volume", "--map"},
            paramLabel = "SPEC",
            description = "Share a folder or file, or mount a named volume: HOST|NAME:GUEST[:ro,suid,dev].")
    private List<String> volumes = new ArrayList<>();

    @Option(names = "--disk", paramLabel = "SPEC", description = "Mount an image file: IMG:GUEST[:ro].")
    private List<String> disks = new ArrayList<>();

    @Option(names = "--disk-dir", paramLabel = "SPEC", description = "Mount a copy of a folder: DIR:GUEST[:ro].")
    private List<String> packed = new ArrayList<>();

    @Option(
            names = "--nfs",
            paramLabel = "SPEC",
            description = "Share a folder through this host's NFS server: DIR:GUEST[:ro].")
    private List<String> exported = new ArrayList<>();

    List<Mount> toMounts(Function<String, Path> resolve) {
        List<Mount> mounts = new ArrayList<>();
        for (String spec : volumes) {
            boolean isPath = spec.startsWith(".") || spec.split(":", 2)[0].contains("/");
            mounts.add(
                    isPath
                            ? parse(Mount.Kind.SHARE, "fuse", spec, resolve)
                            : parse(Mount.Kind.VOLUME, "", spec, resolve));
        }
        disks.forEach(spec -> mounts.add(parse(Mount.Kind.DISK, "", spec, resolve)));
        packed.forEach(spec -> mounts.add(parse(Mount.Kind.PACKED_FOLDER, "", spec, resolve)));
        exported.forEach(spec -> mounts.add(parse(Mount.Kind.SHARE, "nfs", spec, resolve)));
        return mounts;
    }

    private static Mount parse(Mount.Kind kind, String driver, String spec, Function<String, Path> resolve) {
        String[] parts = spec.split(":", -1);
        if (parts.length < 2 || parts.length > 3 || Stream.of(parts).anyMatch(String::isEmpty)) {
            throw new RametException(
                    "\"" + spec + "\" is not SOURCE:GUEST[:OPTIONS]; for a path with a colon, give a link to it");
        }
        List<String> options = parts.length > 2 ? List.of(parts[2].split(",", -1)) : List.of();
        for (String option : options) {
            if (!IGNORED.contains(option) && CHOICES.stream().noneMatch(choice -> choice.contains(option))) {
                throw new RametException(
                        "\"%s\" has the unknown option \"%s\"; there are ro, rw, suid, nosuid, dev and nodev"
                                .formatted(spec, option));
            }
        }
        CHOICES.stream().filter(options::containsAll).findFirst().ifPresent(choice -> {
            throw new RametException("\"" + spec + "\" cannot be both " + String.join(" and ", choice));
        });
        String source =
                kind == Mount.Kind.VOLUME ? parts[0] : resolve.apply(parts[0]).toString();
        return new Mount(
                kind,
                driver,
                source,
                parts[1],
                options.contains("ro"),
                options.contains("suid"),
                options.contains("dev"));
    }
}
