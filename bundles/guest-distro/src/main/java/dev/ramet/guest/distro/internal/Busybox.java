package dev.ramet.guest.distro.internal;

import dev.ramet.support.Executables;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A busybox of the host that can run in the guest, where there are no shared libraries. */
record Busybox(Path file) {
    static final List<Path> PLACES = Stream.of("/bin/busybox", "/sbin/busybox", "/bin/busybox.static")
            .map(Path::of)
            .toList();

    static Optional<Busybox> findStatic() throws IOException {
        for (Path file : PLACES) {
            if (Files.isReadable(file) && Files.isExecutable(file) && Executables.isStatic(file)) {
                return Optional.of(new Busybox(file));
            }
        }
        return Optional.empty();
    }

    List<String> applets() {
        return new HostTool(file.toString(), "busybox-static")
                .run(Timeouts.seconds(30), "--list")
                .lines()
                .filter(applet -> !applet.equals("busybox"))
                .sorted()
                .toList();
    }
}
