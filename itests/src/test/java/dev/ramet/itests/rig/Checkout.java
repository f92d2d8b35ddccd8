package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** Where the build left things. */
public final class Checkout {
    public static final Path ROOT = Path.of(System.getProperty("ramet.checkout"));
    public static final Path INSTALLATION = ROOT.resolve("distribution/target/ramet");

    /** Shared by the tests, so that the kernel is fetched and the host probed once. */
    public static final Path WORK = ROOT.resolve("itests/target/work");

    /** Stretches the tests' deadlines as it does Ramet's. */
    static final int SCALE = Integer.parseInt(System.getenv().getOrDefault("RAMET_TIMEOUT_SCALE", "1"));

    private Checkout() {}

    public static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    /** The lab host has no network, and its cache is filled before it boots. */
    public static boolean isLab() {
        return System.getenv("RAMET_LAB") != null;
    }

    public static void assumeFull() {
        assumeFullUnless(false);
    }

    /** For a slow test with several cases, of which one is always run. */
    public static void assumeFullUnless(boolean alwaysRun) {
        assumeTrue(alwaysRun || Boolean.getBoolean("ramet.full"), "is slow; run bin/test --full");
    }
}
