package dev.ramet.itests.rig;

import java.nio.file.Path;

/** Where the build left things. */
public final class Checkout {
    public static final Path ROOT = Path.of(System.getProperty("ramet.checkout"));
    public static final Path INSTALLATION = ROOT.resolve("distribution/target/ramet");

    /** Shared by the tests, so that the kernel is fetched and the host probed once. */
    public static final Path WORK = ROOT.resolve("itests/target/work");

    private Checkout() {}

    public static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }
}
