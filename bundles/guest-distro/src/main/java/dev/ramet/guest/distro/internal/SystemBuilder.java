package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.RawText;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a Debian system with mmdebstrap. It holds all of its kernel's modules, so the two are made together. */
final class SystemBuilder {
    private static final HostTool MMDEBSTRAP = new HostTool("mmdebstrap", "mmdebstrap uidmap");
    private static final HostTool MKSQUASHFS = new HostTool("mksquashfs", "squashfs-tools");
    private static final StoredFormat<Built> FORMAT = StoredFormat.first("guest system's record", Built.class);
    private static final Duration DEADLINE = Timeouts.seconds(3600);
    private static final Duration POLL = Duration.ofMillis(500);
    /** Among the system's own files. */
    private static final String FINISH = "/usr/local/lib/ramet/finish";

    record Built(Kernel kernel, String system) implements GuestCache.Product {
        Built {
            requireNonNull(kernel);
            requireNonNull(system);
        }

        @Override
        public List<String> blobs() {
            return Stream.concat(kernel.blobs().stream(), Stream.of(system)).toList();
        }
    }

    private final GuestCache cache;

    SystemBuilder(GuestCache cache) {
        this.cache = cache;
    }

    static Availability availability() {
        return MMDEBSTRAP.availability().and(MKSQUASHFS::availability);
    }

    boolean has(SystemRecipe recipe, KernelSource source) throws IOException {
        return cache.holds(FORMAT, inputs(recipe, source));
    }

    Built prepare(SystemRecipe recipe, KernelSource source, Progress progress) throws IOException {
        return cache.obtain(FORMAT, inputs(recipe, source), progress, scratch -> {
            availability().require();
            KernelSource.Shipped shipped = source.fetch(scratch, progress);
            Kernel kernel = new KernelUnpacker(cache, Architecture.HOST).unpack(shipped, progress);
            Files.createSymbolicLink(
                    scratch.resolve("modules"),
                    shipped.modules()
                            .apply(kernel.release())
                            .orElseThrow(() -> new RametException(
                                    "the profile podman needs the modules of kernel " + kernel.release())));
            for (Map.Entry<Path, Path> file : recipe.files().entrySet()) {
                Path copy = scratch.resolve("files").resolve(file.getKey());
                Files.createDirectories(requireNonNull(copy.getParent()));
                Files.copy(file.getValue(), copy, StandardCopyOption.COPY_ATTRIBUTES);
            }
            progress.notice(
                    "Making a Debian %s system with Podman, which takes a few minutes".formatted(recipe.release()));
            bootstrap(recipe, kernel.release(), scratch, progress);
            progress.notice("Compressing the system");
            // It reads an archive only from its standard input.
            ProcessBuilder compress = new ProcessBuilder(
                    "sh",
                    "-c",
                    "exec \"$0\" - system.squashfs -tar -quiet -no-progress -comp zstd -Xcompression-level 3 < system.tar",
                    MKSQUASHFS.path().toString());
            MKSQUASHFS.run(compress.directory(scratch.toFile()), DEADLINE);
            return new Built(kernel, cache.store(scratch.resolve("system.squashfs")));
        });
    }

    private static String inputs(SystemRecipe recipe, KernelSource source) throws IOException {
        return KernelUnpacker.inputs(source) + "\n" + recipe.identity();
    }

    private static void bootstrap(SystemRecipe recipe, String kernel, Path scratch, Progress progress)
            throws IOException {
        ProcessBuilder command = MMDEBSTRAP.command(
                "--mode=unshare",
                "--variant=apt",
                "--include=" + String.join(",", recipe.packages()),
                "--dpkgopt=path-exclude=/usr/share/man/*",
                "--dpkgopt=path-exclude=/usr/share/locale/*",
                "--customize-hook=mkdir \"$1/tmp/modules\" \"$1/tmp/files\"",
                "--customize-hook=sync-in modules/ /tmp/modules",
                "--customize-hook=sync-in files /tmp/files",
                "--customize-hook=chroot \"$1\" sh /tmp/files" + FINISH + " \"$GUEST_KERNEL\"",
                recipe.release(),
                "system.tar");
        if (!recipe.mirror().isEmpty()) {
            command.command().add(recipe.mirror());
        }
        command.environment().putAll(Map.of("GUEST_KERNEL", kernel, "LC_ALL", "C"));
        Path log = scratch.resolve("log");
        Process process = command.directory(scratch.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> end(process));
            follow(process, log, progress);
        }
        if (process.exitValue() != 0) {
            throw new RametException(
                    "cannot make the guest's system; mmdebstrap said:\n" + upToFirstError(log)
                            + "\nFix: check [guest.podman] in config.toml; an ordinary user needs user namespaces and a line in /etc/subuid");
        }
    }

    /** The program that failed has spoken just before. */
    private static String upToFirstError(Path log) throws IOException {
        List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
        int end = (int) Math.min(
                lines.size(),
                lines.stream().takeWhile(line -> !line.startsWith("E: ")).count() + 1);
        return RawText.tame(String.join("\n", lines.subList(Math.max(0, end - 4), end)))
                .indent(2)
                .stripTrailing();
    }

    /** Passes on the lines in which it names its steps. */
    private static void follow(Process process, Path log, Progress progress) throws IOException {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        try {
            for (int shown = 0; !process.waitFor(POLL); ) {
                List<String> steps = Files.readString(log, ISO_8859_1)
                        .lines()
                        .filter(line -> line.matches("I: [a-z ]*(packages|archives|update|tarball)[a-z -]*\\.\\.\\."))
                        .toList();
                steps.subList(shown, steps.size()).forEach(line -> progress.notice("  " + line.substring(3)));
                shown = steps.size();
                if (System.nanoTime() - deadline > 0) {
                    throw new RametException("mmdebstrap did not finish within " + DEADLINE.toMinutes() + " minutes");
                }
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    /** Gently, since only it can delete its half-made system, whose files belong to other ids. */
    private static void end(Process process) throws InterruptedException {
        process.descendants().forEach(ProcessHandle::destroy);
        process.destroy();
        if (!process.waitFor(Timeouts.seconds(60))) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().waitFor();
        }
    }
}
