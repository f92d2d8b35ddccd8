package dev.ramet.vmm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.DownloadMeter;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file that a VMM's makers publish.
 *
 * @param member the executable's path in it, if it is a gzipped tar archive
 * @param approximateBytes for the progress bar
 */
public record Release(String url, String sha256, @Nullable String member, long approximateBytes) {
    private static final HostTool CURL = new HostTool("curl", "curl");
    private static final HostTool TAR = new HostTool("tar", "tar");
    private static final Pattern CURL_VARIABLE =
            Pattern.compile("(?i:(https?|all|no)_proxy)|CURL_CA_BUNDLE|SSL_CERT_(FILE|DIR)");
    private static final String MAX_SIZE = "256M";

    /** Named by the checksum, so that pinning another release never finds this one. */
    Path placeIn(Path cache, String name) {
        return cache.resolve("hypervisors").resolve(name + "-" + digest());
    }

    /** The executable appears whole, by a rename, or not at all. */
    void install(Path target, Caller caller) {
        try (Undo cleanUp = new Undo()) {
            Path parent = Files.createDirectories(requireNonNull(target.getParent()));
            deleteAbandoned(parent);
            Path scratch = Folders.temporary(
                    parent, ".download-" + ProcessHandle.current().pid() + "-", cleanUp);
            Path file = download(scratch, caller);
            String found = Digests.hex(Digests.of(file));
            if (!found.equals(digest())) {
                throw new RametException("%s has the SHA-256 %s, not %s, so it was not installed"
                        .formatted(shownUrl(), found, digest()));
            }
            if (member != null) {
                TAR.run(
                        Timeouts.seconds(120),
                        "--extract",
                        "--gzip",
                        "--no-same-owner",
                        "--file=" + file,
                        "--directory=" + scratch,
                        "--",
                        member);
                file = scratch.resolve(member);
            }
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r-xr-xr-x"));
            Folders.publish(file, target);
        } catch (IOException e) {
            throw RametException.cannot("install " + shownUrl(), e);
        }
    }

    private Path download(Path folder, Caller caller) {
        Path file = folder.resolve("download");
        ProcessBuilder command = CURL.command(
                "--disable",
                "--silent",
                "--show-error",
                "--fail",
                "--location",
                "--globoff",
                "--connect-timeout",
                "30",
                "--speed-time",
                "60",
                "--speed-limit",
                "1",
                "--max-filesize",
                MAX_SIZE,
                "--output",
                file.toString(),
                "--url",
                url);
        command.environment().clear();
        caller.environment().forEach((name, value) -> {
            if (CURL_VARIABLE.matcher(name).matches()) {
                command.environment().put(name, value);
            }
        });
        String task = "Downloading " + url.substring(url.lastIndexOf('/') + 1);
        try (DownloadMeter _ = new DownloadMeter(folder, task, approximateBytes, caller.progress())) {
            CURL.run(command, Timeouts.seconds(3600));
            return file;
        } catch (RametException e) {
            throw new RametException(
                    RametException.Kind.UNAVAILABLE,
                    "cannot download " + shownUrl() + ": "
                            + String.valueOf(e.getMessage()).replaceFirst("(?s).*curl: \\(\\d+\\) ", "")
                            + "\nFix: check the network, set https_proxy, or set mirror in the hypervisor's table in config.toml",
                    e);
        }
    }

    /** What a daemon that crashed had begun. */
    private static void deleteAbandoned(Path parent) throws IOException {
        for (Path entry : Folders.list(parent)) {
            Matcher draft = Pattern.compile("\\.download-([0-9]+)-.*").matcher(String.valueOf(entry.getFileName()));
            if (draft.matches()
                    && ProcessHandle.of(Long.parseLong(draft.group(1))).isEmpty()) {
                Folders.delete(entry);
            }
        }
    }

    private String digest() {
        String digest = sha256.strip().toLowerCase(Locale.ROOT);
        if (!digest.matches("[0-9a-f]{64}")) {
            throw RametException.invalid("sha256 = \"" + sha256 + "\" in config.toml is not 64 hexadecimal digits");
        }
        return digest;
    }

    /** A mirror's address may hold a password. */
    private String shownUrl() {
        return url.replaceFirst("//[^/]*@", "//");
    }
}
