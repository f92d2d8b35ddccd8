package dev.ramet.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.RametException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the kernel's files that have a labelled value on each line. */
public final class ProcFiles {
    private ProcFiles() {}

    /** What follows the label on the first line that has it. */
    public static Optional<String> field(Path file, String label) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.strip().startsWith(label)) {
                    return Optional.of(line.strip().substring(label.length()).strip());
                }
            }
            return Optional.empty();
        }
    }

    /** The number after the label, without its unit. */
    public static long number(Path file, String label) throws IOException {
        return Long.parseLong(field(file, label)
                .orElseThrow(() -> new IOException(file + " has no " + label))
                .replaceAll("[^0-9]", ""));
    }

    public static long residentBytes(long pid) throws IOException {
        return number(Path.of("/proc/" + pid, "status"), "VmRSS:") << 10;
    }

    /** With shared pages divided among their users. For a process that hides its mappings, the resident size stands in. */
    public static long proportionalBytes(long pid) throws IOException {
        try {
            return number(Path.of("/proc/" + pid, "smaps_rollup"), "Pss:") << 10;
        } catch (IOException e) {
            return residentBytes(pid);
        }
    }

    /** Whether this process runs as root, if only of a user namespace. */
    public static boolean isRoot() {
        try {
            return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
        } catch (IOException e) {
            throw RametException.cannot("tell the user of this process", e);
        }
    }

    /** Differs after each boot of the host. */
    public static String bootId() {
        try {
            return field(Path.of("/proc/sys/kernel/random/boot_id"), "").orElseThrow();
        } catch (IOException e) {
            throw RametException.cannot("read the host's boot id", e);
        }
    }
}
