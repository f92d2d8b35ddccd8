package dev.ramet.guest.distro.internal;

import dev.ramet.support.Folders;
import dev.ramet.support.GuestKit;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files of Debian that {@code config/debian-packages} pins by their digests. */
final class DebianPackages {
    private DebianPackages() {}

    /** The line that pins it. */
    static String pinOf(GuestKit kit, String name) throws IOException {
        Path pins = kit.home().libexec().resolveSibling("config/debian-packages");
        return Files.readAllLines(pins).stream()
                .filter(line ->
                        line.matches(name + " +(all|" + kit.architecture().word() + ") .*"))
                .findFirst()
                .orElseThrow(() -> new IOException(pins + " has no " + name));
    }

    /** Downloads it unless the cache has it, and unpacks it into the folder. */
    static void unpack(GuestKit kit, String name, Path folder) {
        HostTool tool =
                new HostTool(kit.home().libexec().resolve("debian-package").toString(), "ramet");
        kit.unpack(
                Path.of(tool.run(
                        Timeouts.seconds(3600), name, kit.architecture().word())),
                folder);
    }

    static Path fileIn(Path folder, String pattern) throws IOException {
        return Folders.list(folder).stream()
                .filter(file -> String.valueOf(file.getFileName()).matches(pattern))
                .findFirst()
                .orElseThrow(() -> new IOException(folder + " has no " + pattern));
    }
}
