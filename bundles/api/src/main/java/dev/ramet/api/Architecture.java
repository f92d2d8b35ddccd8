package dev.ramet.api;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A processor architecture, of a host, a guest or an image. */
public enum Architecture {
    AMD64("x86_64"),
    ARM64("aarch64");

    /** The one that this daemon runs on. */
    public static final Architecture HOST = named(System.getProperty("os.arch"))
            .orElseThrow(() -> RametException.unsupported(
                    "Ramet runs on amd64 and arm64, not on " + System.getProperty("os.arch")));

    private final String machine;

    Architecture(String machine) {
        this.machine = machine;
    }

    /** By either of its names. */
    public static Optional<Architecture> named(String name) {
        return Stream.of(values())
                .filter(one -> one.word().equalsIgnoreCase(name) || one.machine.equalsIgnoreCase(name))
                .findFirst();
    }

    /** Its name in OCI images and Debian's packages. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Its name to Linux and QEMU. */
    public String machine() {
        return machine;
    }

    /** As {@code --platform} takes it. */
    public String platform() {
        return "linux/" + word();
    }
}
