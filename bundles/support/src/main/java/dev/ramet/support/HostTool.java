package dev.ramet.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A program of the host that Ramet runs.
 *
 * @param name a path, or a name to look for on {@code PATH} and in the {@code sbin} folders
 * @param debianPackage what to install when it is missing
 */
public record HostTool(String name, String debianPackage) {
    private static final int MAX_OUTPUT_BYTES = 1 << 20;

    public Optional<Path> find() {
        return findOn(Objects.requireNonNullElse(System.getenv("PATH"), "") + ":/usr/bin:/bin:/usr/sbin:/sbin");
    }

    /** The copy that the caller's shell would run. The daemon's {@code PATH} is that of whoever started it, and may lack it. */
    public Optional<HostTool> onPathOf(Caller caller) {
        return findOn(caller.environment().getOrDefault("PATH", ""))
                .map(file -> new HostTool(file.toString(), debianPackage));
    }

    private Optional<Path> findOn(String search) {
        if (name.contains("/")) {
            return Optional.of(Path.of(name)).filter(Files::isExecutable);
        }
        return Arrays.stream(search.split(":"))
                .filter(folder -> folder.startsWith("/"))
                .map(folder -> Path.of(folder, name))
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst();
    }

    public Availability availability() {
        return find().isPresent()
                ? new Availability.Available()
                : new Availability.Unavailable(name + " is not installed", howToInstall(debianPackage));
    }

    public static String howToInstall(String debianPackages) {
        return Files.exists(Path.of("/usr/bin/apt-get"))
                ? "sudo apt-get install " + debianPackages
                : "ramet doctor --fix, or install what Debian calls " + debianPackages;
    }

    /** Its path, or a {@link RametException} that says how to install it. */
    public Path path() {
        return find().orElseGet(() -> {
            availability().require();
            return path();
        });
    }

    public ProcessBuilder command(String... arguments) {
        List<String> command = new ArrayList<>(List.of(path().toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** Runs it to the end and returns what it printed. Any other outcome than status 0 in time is an exception. */
    public String run(Duration deadline, String... arguments) {
        return run(command(arguments), deadline);
    }

    /** As {@link #run(Duration, String...)}, for a command with its own folder or environment. */
    public String run(ProcessBuilder command, Duration deadline) {
        Process process;
        try {
            process = command.redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            throw RametException.cannot("run " + name, e);
        }
        FutureTask<String> output = new FutureTask<>(() -> {
            try (InputStream in = process.getInputStream()) {
                byte[] kept = in.readNBytes(MAX_OUTPUT_BYTES);
                in.transferTo(OutputStream.nullOutputStream());
                process.waitFor();
                return new String(kept, UTF_8).strip();
            }
        });
        // Reading a pipe blocks in the kernel, where it would hold a virtual thread's carrier.
        Thread.ofPlatform().daemon().name(name + " output").start(output);
        try {
            String printed = output.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
            if (process.exitValue() != 0) {
                throw new RametException("%s failed with status %d: %s".formatted(name, process.exitValue(), printed));
            }
            return printed;
        } catch (TimeoutException e) {
            throw new RametException("%s did not finish within %d s".formatted(name, deadline.toSeconds()), e);
        } catch (ExecutionException e) {
            throw new RametException("cannot read the output of " + name, e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
            }
        }
    }
}
