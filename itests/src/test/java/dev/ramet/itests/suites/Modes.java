package dev.ramet.itests.suites;

import dev.ramet.conformance.NetworkConformance;
import dev.ramet.conformance.Platform;
import dev.ramet.itests.rig.Binaries;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The conformance suite of each built-in network mode, on the hypervisor that {@code RAMET_TEST_HYPERVISOR} names. */
final class Modes {
    private Modes() {}

    abstract static class Mode extends NetworkConformance {
        @RegisterExtension
        static final Platform PLATFORM = Platform.installed()
                .withSettings(Stream.of(Binaries.values())
                        .filter(binary -> binary.name().equals(System.getenv("RAMET_TEST_HYPERVISOR")))
                        .map(Binaries::settings)
                        .collect(Collectors.joining()));

        Mode(String name) {
            super(name);
        }
    }

    static class Rootless extends Mode {
        Rootless() {
            super("rootless");
        }
    }

    static class Bridged extends Mode {
        Bridged() {
            super("bridged");
        }
    }

    static class Routed extends Mode {
        Routed() {
            super("routed");
        }
    }

    static class User extends Mode {
        User() {
            super("user");
        }
    }

    static class None extends Mode {
        None() {
            super("none");
        }
    }
}
