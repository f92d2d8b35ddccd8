package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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

    public static boolean isFull() {
        return Boolean.getBoolean("ramet.full");
    }

    /** For a slow test with several cases, of which one is always run. */
    public static void assumeFullUnless(boolean alwaysRun) {
        assumeTrue(alwaysRun || isFull(), "is slow; run bin/test --full");
    }

    /** Looks on the tests' own path, which scripts do not get. */
    public static Optional<Path> program(String name) {
        return Stream.of(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Has a profile's guest made in the tests' cache. That downloads, so it happens outside any {@link TestHost}. */
    public static void setUpProfile(String profile, Path home) {
        ProcessBuilder setup = new ProcessBuilder(
                "sh",
                "-ec",
                "trap '\"$0\" daemon stop' EXIT; \"$0\" setup --profile $1",
                INSTALLATION + "/bin/ramet",
                profile);
        setup.environment().putAll(Map.of("RAMET_HOME", home.toString(), "RAMET_CACHE", WORK + "/cache"));
        Result.of(setup, Duration.ofHours(1)).text();
    }

    /** gVisor's sentry, which {@code ramet setup} builds once for all tests. */
    public static Path sentry() throws IOException {
        Path cache = Files.createDirectories(WORK.resolve("gvisor"));
        ProcessBuilder setup = new ProcessBuilder(
                "flock",
                "--close",
                cache + ".lock",
                "sh",
                "-c",
                "ls \"$RAMET_CACHE\"/hypervisors/gvisor-* 2> /dev/null && exit; $0 setup --hypervisor gvisor >&2; $0 daemon stop; ls \"$RAMET_CACHE\"/hypervisors/gvisor-*",
                INSTALLATION.resolve("bin/ramet").toString());
        setup.environment()
                .putAll(Map.of("RAMET_HOME", cache.resolve("home").toString(), "RAMET_CACHE", cache.toString()));
        return Path.of(Result.of(setup, Duration.ofMinutes(15)).text());
    }
}
