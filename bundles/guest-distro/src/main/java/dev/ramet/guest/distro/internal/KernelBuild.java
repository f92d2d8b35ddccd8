package dev.ramet.guest.distro.internal;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of the kernel's own build system, in a scratch folder. */
final class KernelBuild {
    private static final HostTool TAR = new HostTool("tar", "tar");
    private static final HostTool NICE = new HostTool("nice", "coreutils");
    private static final HostTool MAKE = new HostTool("make", "make");
    private static final List<HostTool> TOOLS = List.of(
            MAKE,
            new HostTool("gcc", "gcc"),
            new HostTool("flex", "flex"),
            new HostTool("bison", "bison"),
            new HostTool("bc", "bc"),
            new HostTool("perl", "perl"),
            new HostTool("xz", "xz-utils"));
    private static final Path LIBELF = Path.of("/usr/include/gelf.h");
    private static final Duration DEADLINE = Duration.ofHours(6);
    private static final int REPORT_SECONDS = 30;

    private final Path scratch;
    private final Path tree;
    private final Progress progress;

    /** Refuses at once if the build could not work. */
    KernelBuild(Path scratch, Progress progress) {
        this.scratch = scratch;
        this.progress = progress;
        tree = scratch.resolve("linux");
        String missing = Stream.concat(
                        TOOLS.stream().filter(tool -> tool.find().isEmpty()).map(HostTool::debianPackage),
                        Files.exists(LIBELF) ? Stream.empty() : Stream.of("libelf-dev"))
                .collect(Collectors.joining(" "));
        if (!missing.isEmpty()) {
            throw RametException.unavailable(
                    "building a kernel needs tools that are not installed\nFix: " + HostTool.howToInstall(missing));
        }
        if (!scratch.toString().matches("[\\p{L}\\p{N}/._+@-]+")) {
            throw RametException.invalid("Linux cannot be built under " + scratch
                    + "\nFix: set RAMET_CACHE to a path with no spaces, colons or other signs");
        }
    }

    void unpack(Path archive) throws IOException {
        progress.notice("Unpacking the kernel's source");
        TAR.run(
                DEADLINE,
                "--extract",
                "--force-local",
                "--no-same-owner",
                "--strip-components=1",
                "--file=" + archive,
                "--directory=" + Files.createDirectory(tree));
        if (!Files.exists(tree.resolve("Kconfig"))) {
            throw RametException.invalid(archive + " is not the source of Linux: its top folder has no Kconfig");
        }
    }

    /** Turns off all else, and returns what came of it. */
    Fragment configure(Fragment options) throws IOException {
        make("allnoconfig", "KCONFIG_ALLCONFIG=" + Files.writeString(scratch.resolve("fragment"), options.text()));
        return Fragment.read(tree.resolve(".config"));
    }

    KernelSource.Shipped compile() throws IOException {
        int jobs = Runtime.getRuntime().availableProcessors();
        progress.notice("Compiling the kernel on %d processors: about 1,300 files, and 10 to 20 processor-minutes"
                .formatted(jobs));
        try (ScheduledExecutorService timer =
                Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory())) {
            var _ = timer.scheduleWithFixedDelay(this::report, REPORT_SECONDS, REPORT_SECONDS, TimeUnit.SECONDS);
            make("vmlinux", "--jobs=" + jobs);
        }
        // It has no modules, only a list of what is built in.
        Path modules = Files.createDirectory(scratch.resolve("modules"));
        Files.copy(tree.resolve(ModuleFolder.BUILT_IN), modules.resolve(ModuleFolder.BUILT_IN));
        return new KernelSource.Shipped(tree.resolve("vmlinux"), _ -> Optional.of(modules));
    }

    private void make(String target, String option) {
        ProcessBuilder command =
                NICE.command(MAKE.path().toString(), "--silent", option, target).directory(tree.toFile());
        // Nothing of this host or this hour goes in, so equal inputs give an equal kernel.
        command.environment().keySet().retainAll(Set.of("PATH"));
        command.environment()
                .putAll(Map.of(
                        "LC_ALL", "C",
                        "TMPDIR", scratch.toString(),
                        "KBUILD_BUILD_USER", "ramet",
                        "KBUILD_BUILD_HOST", "minimal",
                        "KBUILD_BUILD_TIMESTAMP", "1970-01-01"));
        MAKE.run(command, DEADLINE);
    }

    private void report() {
        try (Stream<Path> files = Files.walk(tree)) {
            progress.notice("Compiled %d files"
                    .formatted(
                            files.filter(file -> file.toString().endsWith(".o")).count()));
        } catch (IOException | UncheckedIOException e) {
            // A temporary file went away under the walk.
        }
    }
}
