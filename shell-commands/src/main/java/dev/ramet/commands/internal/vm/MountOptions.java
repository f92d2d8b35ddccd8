package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.volume.Mount;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that bring the host's files into a VM. */
final class MountOptions {

    @Option(
            names = {"-v", "--volume", "--map"},
            paramLabel = "SPEC",
            description = "Share a folder or file, or mount a volume: [HOST|NAME:]GUEST[:ro,live,nocopy,suid,dev].")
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
                    spec.startsWith("/") && !spec.contains(":")
                            ? Mount.anonymousVolume(spec)
                            : parse(isPath ? Mount.Kind.SHARE : Mount.Kind.VOLUME, spec, resolve));
        }
        disks.forEach(spec -> mounts.add(parse(Mount.Kind.DISK, spec, resolve)));
        packed.forEach(spec -> mounts.add(parse(Mount.Kind.PACKED_FOLDER, spec, resolve)));
        exported.forEach(
                spec -> mounts.add(parse(Mount.Kind.SHARE, spec, resolve).withDriver("nfs")));
        return mounts;
    }

    private static Mount parse(Mount.Kind kind, String spec, Function<String, Path> resolve) {
        String[] parts = spec.split(":", -1);
        if (parts.length < 2 || parts.length > 3 || Stream.of(parts).anyMatch(String::isEmpty)) {
            throw new RametException(
                    "\"" + spec + "\" is not SOURCE:GUEST[:OPTIONS]; for a path with a colon, give a link to it");
        }
        List<String> options = parts.length > 2 ? List.of(parts[2].split(",", -1)) : List.of();

        String source =
                kind == Mount.Kind.VOLUME ? parts[0] : resolve.apply(parts[0]).toString();
        return Mount.of(kind, source, parts[1]).withOptions(options);
    }
}
