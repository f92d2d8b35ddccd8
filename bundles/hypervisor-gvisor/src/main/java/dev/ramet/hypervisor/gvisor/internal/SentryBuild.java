package dev.ramet.hypervisor.gvisor.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;

/** Builds the sentry from gVisor's Go module, with the caller's Go. */
record SentryBuild(HostTool go, Caller caller) {
    /** Go checks the module, all that it needs, and the toolchain against its checksum database. */
    private static final String MODULE = "gvisor.dev/gvisor@v0.0.0-20261203234649-79e94b173005";

    private static final String GO_VERSION = "go1.27.3";

    /** Empty if the caller has no Go. */
    static Optional<SentryBuild> of(Caller caller) {
        return new HostTool("go", "golang-go").onPathOf(caller).map(go -> new SentryBuild(go, caller));
    }

    /** The program appears whole, by a rename, or not at all. */
    void install(String version, Path target) throws IOException {
        caller.progress()
                .notice("Building gVisor " + version + " with " + go.path() + ". This takes a few minutes, once.");
        try (Undo cleanUp = new Undo()) {
            Path scratch = Folders.temporary(target.resolveSibling(""), ".build-", cleanUp);
            Path source = fetch(scratch);
            new SentryPatches(source.resolve("pkg/sentry")).apply();
            Path built = scratch.resolve("sentry");
            run(
                    source,
                    "build",
                    "-mod=mod",
                    "-trimpath",
                    "-buildvcs=false",
                    "-ldflags=-s -w -X gvisor.dev/gvisor/runsc/version.version=" + version,
                    "-o",
                    built.toString(),
                    "./runsc/cmd/sentry");
            Files.setPosixFilePermissions(built, PosixFilePermissions.fromString("r-xr-xr-x"));
            Folders.publish(built, target);
        }
    }

    /** Returns a copy, since Go's own is read-only. */
    private Path fetch(Path scratch) {
        run(scratch, "mod", "download", MODULE);
        String downloaded = run(scratch, "list", "-m", "-f", "{{.Dir}}", MODULE);
        Path copy = scratch.resolve("source");
        new HostTool("cp", "coreutils")
                .run(Timeouts.seconds(600), "-R", "--no-preserve=mode", "--", downloaded, copy.toString());
        return copy;
    }

    private String run(Path folder, String... arguments) {
        ProcessBuilder command = go.command(arguments).directory(folder.toFile());
        command.environment().clear();
        command.environment().putAll(caller.environment());
        command.environment()
                .putAll(Map.of(
                        "GOTOOLCHAIN",
                        GO_VERSION,
                        "CGO_ENABLED",
                        "0",
                        "GOARCH",
                        Architecture.HOST.word(),
                        "GOWORK",
                        "off"));
        return go.run(command, Timeouts.seconds(3600));
    }
}
