package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Cancellation;
import dev.ramet.support.DownloadMeter;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Downloads a kernel package with the host's apt, which knows its mirrors, proxies and keys. Needs no root. */
final class Apt {
    private static final HostTool APT_GET = new HostTool("apt-get", "apt");
    private static final HostTool APT_CACHE = new HostTool("apt-cache", "apt");
    private static final Path HOST_LISTS = Path.of("/var/lib/apt/lists");
    private static final Duration LISTS_STAY_FRESH = Duration.ofDays(1);
    private static final Duration DEADLINE = Duration.ofMinutes(15);
    private static final Pattern IMAGE_DEPENDENCY =
            Pattern.compile("(?m)^Depends:.*?\\b(linux-(?:image|source)-[^\\s,]+)");
    private static final Pattern SIZE = Pattern.compile("(?m)^Size: (\\d+)$");

    /** The host's update hooks expect root, and a download needs no index but the list of packages. */
    private static final String PRIVATE_CONFIGURATION = """
            #clear APT::Update::Pre-Invoke;
            #clear APT::Update::Post-Invoke;
            #clear APT::Update::Post-Invoke-Success;
            #clear Acquire::IndexTargets::deb::DEP-11;
            #clear Acquire::IndexTargets::deb::DEP-11-icons-small;
            #clear Acquire::IndexTargets::deb::DEP-11-icons;
            #clear Acquire::IndexTargets::deb::Contents-deb;
            #clear Acquire::IndexTargets::deb-src;
            Acquire::Languages "none";
            Acquire::Retries "1";
            Acquire::http::Timeout "15";
            """;

    private enum Lists {
        HOST,
        PRIVATE
    }

    private final Path scratch;
    private final Progress progress;

    Apt(Path scratch, Progress progress) {
        this.scratch = scratch;
        this.progress = progress;
    }

    static Availability availability() {
        return APT_GET.availability().and(APT_CACHE::availability);
    }

    /** Downloads the kernel package that a metapackage stands for, and returns its file. */
    Path downloadKernel(String metapackage, String otherWay) throws IOException {
        // Old lists name a kernel that lacks fixes or has left the mirror, so they are the last resort.
        List<Lists> attempts =
                hostListsAreFresh() ? List.of(Lists.HOST, Lists.PRIVATE) : List.of(Lists.PRIVATE, Lists.HOST);
        List<RametException> failures = new ArrayList<>();
        for (Lists lists : attempts) {
            try {
                return switch (lists) {
                    case HOST -> download(metapackage, List.of());
                    case PRIVATE -> downloadWithPrivateLists(metapackage);
                };
            } catch (RametException e) {
                Cancellation.rethrowIfCancelled(e);
                failures.add(e);
            }
        }
        RametException failure = failures.get(attempts.indexOf(Lists.PRIVATE));
        throw new RametException(
                RametException.Kind.UNAVAILABLE,
                "cannot download " + metapackage + ": " + firstError(String.valueOf(failure.getMessage()))
                        + "\nFix: check that `sudo apt-get update` works, or " + otherWay,
                failure);
    }

    /** The versioned package in a metapackage's {@code apt-cache show} record. */
    static Optional<String> imagePackage(String record) {
        return firstGroup(IMAGE_DEPENDENCY, record);
    }

    /** The line of apt's output that names the cause. */
    static String firstError(String output) {
        return firstGroup(Pattern.compile("(?m)\\b[EW]: (Failed to fetch .*)$"), output)
                .or(() -> firstGroup(Pattern.compile("(?m)\\bE: (.*)$"), output))
                .orElse(output);
    }

    private Path downloadWithPrivateLists(String metapackage) throws IOException {
        Path lists = scratch.resolve("lists");
        Files.createDirectories(lists.resolve("partial"));
        Path configuration = Files.writeString(scratch.resolve("apt.conf"), PRIVATE_CONFIGURATION);
        List<String> options = List.of(
                "--config-file=" + configuration,
                "--option=Dir::State::lists=" + lists,
                "--option=Dir::Cache=" + Files.createDirectories(scratch.resolve("cache")));
        progress.notice("Fetching Debian's package lists");
        String updateOutput;
        try {
            updateOutput = run(APT_GET, scratch, options, "update");
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            // One broken third-party source fails the update, though Debian's own lists have arrived.
            updateOutput = String.valueOf(e.getMessage());
        }
        if (Folders.list(lists).stream()
                .noneMatch(list -> list.getFileName().toString().contains("_Packages"))) {
            throw RametException.unavailable(updateOutput);
        }
        return download(metapackage, options);
    }

    private Path download(String metapackage, List<String> options) throws IOException {
        String name = imagePackage(show(metapackage, options))
                .orElseThrow(() -> RametException.unavailable("it depends on no kernel package"));
        long size = firstGroup(SIZE, show(name, options)).map(Long::parseLong).orElse(0L);
        Path folder = Files.createTempDirectory(scratch, "download");
        progress.notice("Downloading the guest kernel, %s (%d MiB)".formatted(name, size >> 20));
        try (DownloadMeter meter = new DownloadMeter(folder, name, size, progress)) {
            run(APT_GET, folder, options, "download", name);
        }
        return Folders.list(folder).stream()
                .findFirst()
                .orElseThrow(() -> RametException.unavailable("apt-get left no file for " + name));
    }

    private String show(String name, List<String> options) {
        return run(APT_CACHE, scratch, options, "show", "--no-all-versions", name);
    }

    private static String run(HostTool tool, Path folder, List<String> options, String... arguments) {
        ProcessBuilder command = tool.command(
                Stream.concat(options.stream(), Arrays.stream(arguments)).toArray(String[]::new));
        command.directory(folder.toFile()).environment().put("LC_ALL", "C");
        return tool.run(command, DEADLINE);
    }

    private static boolean hostListsAreFresh() throws IOException {
        return Files.isDirectory(HOST_LISTS)
                && Files.getLastModifiedTime(HOST_LISTS)
                        .toInstant()
                        .plus(LISTS_STAY_FRESH)
                        .isAfter(Instant.now());
    }

    private static Optional<String> firstGroup(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).findFirst();
    }
}
