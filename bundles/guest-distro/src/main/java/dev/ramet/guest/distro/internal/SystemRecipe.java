package dev.ramet.guest.distro.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What goes into a Podman guest's system.
 *
 * @param files the host's files, by their paths in the system; a folder is taken apart into its files
 */
record SystemRecipe(String release, String mirror, SortedSet<String> packages, SortedMap<Path, Path> files) {
    private static final List<String> OWN_PACKAGES = List.of(
            "systemd",
            "systemd-sysv",
            "dbus",
            "dbus-user-session",
            "libpam-systemd",
            "kmod",
            "procps",
            "iproute2",
            "ca-certificates",
            "podman",
            "crun",
            "catatonit",
            "uidmap",
            "slirp4netns",
            "passt",
            "fuse-overlayfs",
            "netavark",
            "aardvark-dns",
            "iptables",
            "nftables",
            "sshfs");
    private static final Pattern WORD = Pattern.compile("[a-z0-9][a-z0-9+.-]*");
    private static final String OWN_FILES = "config/podman-system";

    static SystemRecipe of(Home home, PodmanSettings settings) throws IOException {
        SortedSet<String> packages = new TreeSet<>(OWN_PACKAGES);
        Stream.of(settings.packages())
                .filter(name -> !name.isBlank())
                .forEach(name -> packages.add(word("package", name)));
        SortedMap<Path, Path> files = new TreeMap<>();
        add(home.libexec().resolveSibling(OWN_FILES), Path.of(""), files);
        for (String entry : settings.files()) {
            int colon = entry.lastIndexOf(":/");
            if (colon < 1) {
                throw refusal("\"" + entry + "\" is not HOST:GUEST, with an absolute path in the guest");
            }
            add(
                    home.state().resolve(entry.substring(0, colon)),
                    Path.of("/").relativize(Path.of(entry.substring(colon + 1)).normalize()),
                    files);
        }
        if (!settings.mirror().matches("(https?://\\S+)?")) {
            throw refusal("the mirror \"" + settings.mirror() + "\" is not an http or https URL");
        }
        Path debianVersion = Path.of("/etc/debian_version");
        boolean hostIs12 =
                Files.exists(debianVersion) && Files.readString(debianVersion).startsWith("12.");
        String release =
                settings.release().isBlank() ? hostIs12 ? "bookworm" : "trixie" : word("release", settings.release());
        return new SystemRecipe(release, settings.mirror(), packages, files);
    }

    /** Equal for recipes that give the same system. */
    String identity() throws IOException {
        StringJoiner text = new StringJoiner("\n").add(release).add(mirror).add(packages.toString());
        for (Map.Entry<Path, Path> file : files.entrySet()) {
            text.add(file.getKey() + " " + Digests.of(file.getValue()) + " "
                    + Files.getAttribute(file.getValue(), "unix:mode"));
        }
        return text.toString();
    }

    private static void add(Path source, Path target, Map<Path, Path> files) throws IOException {
        if (!Files.isDirectory(source)) {
            if (!Files.isRegularFile(source) || target.toString().isEmpty()) {
                throw refusal(source + " is not a file or folder that can be copied to /" + target);
            }
            files.put(target, source);
            return;
        }
        try (Stream<Path> tree = Files.walk(source.toRealPath())) {
            Path top = source.toRealPath();
            tree.filter(Files::isRegularFile).forEach(file -> files.put(target.resolve(top.relativize(file)), file));
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private static String word(String what, String text) {
        if (!WORD.matcher(text).matches()) {
            throw refusal("\"" + text + "\" is not the name of a " + what);
        }
        return text;
    }

    private static RametException refusal(String problem) {
        return RametException.invalid("[guest.podman] in config.toml: " + problem);
    }
}
