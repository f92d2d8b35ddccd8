package dev.ramet.hypervisor.gvisor.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.vmm.VmmProgram;
import dev.ramet.vmm.VmmVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Finds the sentry, and builds it where there is none.
 *
 * @param configured the setting that names {@code runsc}; blank for Ramet's own sentry. No {@code runsc} is taken unasked, since it lacks the
 *     {@link SentryPatches}
 */
record SentryProgram(VmmProgram program, String configured, Home home) {
    /** The agent needs cgroup v2, pidfds and the new mount calls, and the sentry's requests are those of this version. */
    private static final String VERSION = "20261203.0";

    private static final String BESIDE_RUNSC = "gvisor-bin/gvisor_sentry";
    private static final String SETUP = "ramet setup --hypervisor gvisor";

    static VmmProgram newVersionReader() {
        return new VmmProgram("gVisor", "runsc version (?:release-)?([0-9]{8}\\.[0-9]{1,6})");
    }

    Availability availability() {
        String fix = configured.isBlank() ? SETUP : "correct or remove binary under [hypervisor.gvisor] in config.toml";
        try {
            VmmVersion version = program.version(path());
            return version.isBefore(VERSION)
                    ? new Availability.Unavailable("gVisor " + version + " is older than " + VERSION, fix)
                    : new Availability.Available();
        } catch (RametException e) {
            return new Availability.Unavailable(String.valueOf(e.getMessage()), fix);
        }
    }

    Path path() {
        if (configured.isBlank()) {
            if (!Files.isExecutable(own())) {
                throw RametException.unavailable("gVisor is not installed");
            }
            return own();
        }
        Path runsc = new HostTool(configured, "runsc")
                .find()
                .orElseThrow(() -> RametException.unavailable("there is no program " + configured));
        try {
            return runsc.toRealPath().resolveSibling(BESIDE_RUNSC).toRealPath();
        } catch (IOException e) {
            throw new RametException(
                    RametException.Kind.UNAVAILABLE,
                    runsc + " has no " + BESIDE_RUNSC + " beside it, and so is older than " + VERSION,
                    e);
        }
    }

    void install(Caller caller) {
        if (configured.isBlank() && !own().startsWith(home.libexec())) {
            build(caller);
        }
        availability().require();
    }

    private void build(Caller caller) {
        try {
            SentryBuild.of(caller)
                    .orElseThrow(() -> RametException.unavailable(
                            "gVisor is built with Go, which is not on the path\nFix: install Go 1.21 or later, and then run: "
                                    + SETUP))
                    .install(VERSION, own());
        } catch (IOException e) {
            throw RametException.cannot("install gVisor", e);
        }
    }

    /** A container image has it in the installation, since a volume may cover the cache. */
    private Path own() {
        Path installed = home.libexec().resolve("gvisor-" + VERSION);
        return Files.isExecutable(installed) ? installed : home.cache().resolve("hypervisors/gvisor-" + VERSION);
    }
}
