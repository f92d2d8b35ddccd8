package dev.ramet.support;

import dev.ramet.api.Architecture;
import dev.ramet.api.Home;
import java.nio.file.Path;
import java.util.List;

/** What the installation has for the guests of one architecture. */
public record GuestKit(Home home, Architecture architecture) {
    public Path agent() {
        return file("ramet-agent");
    }

    /** Statically linked. */
    public Path busybox() {
        return file("busybox");
    }

    /** Debian's package of the kernel and its modules. */
    public Path kernelPackage() {
        return file("linux.deb");
    }

    /** An archive with the program that tidies a guest before its export. */
    public Path scrubber() {
        return file("guest-scrub.tar");
    }

    /** The library through which the Antithesis SDKs reach an exact machine. */
    public Path sdkLibrary() {
        return file("libvoidstar.so");
    }

    /** The commands that BusyBox stands for, in order. Those of both architectures have the same. */
    public List<String> applets() {
        return hostBusybox()
                .run(Timeouts.seconds(60), "--list")
                .lines()
                .filter(applet -> !applet.equals("busybox"))
                .sorted()
                .toList();
    }

    /** Unpacks a Debian package, on a host of any distribution. */
    public void unpack(Path debianPackage, Path folder) {
        hostBusybox().run(Timeouts.seconds(600), "dpkg-deb", "-x", debianPackage.toString(), folder.toString());
    }

    private HostTool hostBusybox() {
        return new HostTool(new GuestKit(home, Architecture.HOST).busybox().toString(), "ramet");
    }

    private Path file(String name) {
        return home.libexec().resolve("guest", architecture.word(), name);
    }
}
