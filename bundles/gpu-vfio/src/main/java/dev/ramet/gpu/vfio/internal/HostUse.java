package dev.ramet.gpu.vfio.internal;

import dev.ramet.linux.FileStatus;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Finds out whether the host is at work with a device that one of its own drivers has. */
final class HostUse {
    private static final int NVIDIA_MAJOR = 195;
    private static final int DEPTH = 8;

    private HostUse() {}

    /** How it is used, as the end of a sentence. */
    static Optional<String> of(PciFunction function) {
        if (function.driver().isEmpty() || function.isOnVfio()) {
            return Optional.empty();
        }
        if (function.has("boot_vga") && function.read("boot_vga").equals("1")) {
            return Optional.of("it is the boot display");
        }
        try (Stream<Path> tree = Files.walk(function.folder().toRealPath(), DEPTH)) {
            Set<Integer> nodes = new HashSet<>();
            for (Path file : tree.filter(entry -> entry.endsWith("uevent")).toList()) {
                Path part = file.resolve("..").normalize();
                Optional<String> role = roleOf(part);
                if (role.isPresent()) {
                    return role;
                }
                if (Files.isRegularFile(part.resolve("dev"))) {
                    String[] numbers =
                            Files.readString(part.resolve("dev")).strip().split(":");
                    nodes.add(node(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1])));
                }
            }
            // NVIDIA's nodes are not in sysfs, and do not tell which GPU they reach.
            boolean nvidia = function.driver().filter("nvidia"::equals).isPresent();
            return opener(node -> nodes.contains(node) || (nvidia && (node >> 8 & 0xfff) == NVIDIA_MAJOR));
        } catch (IOException | UncheckedIOException e) {
            return Optional.of("that cannot be ruled out: " + e.getMessage());
        }
    }

    /** The kernel itself uses these, with no process to show for it. */
    private static Optional<String> roleOf(Path part) throws IOException {
        Path link = part.resolve("subsystem");
        String subsystem =
                Files.isSymbolicLink(link) ? "" + Files.readSymbolicLink(link).getFileName() : "";
        return Optional.ofNullable(
                        switch (subsystem) {
                            case "block" -> "it holds the disk " + part.getFileName();
                            case "usb" -> "it is a USB controller";
                            case "net" ->
                                (Integer.decode(Files.readString(part.resolve("flags"))
                                                                .strip())
                                                        & 1)
                                                == 0
                                        ? null
                                        : "its link " + part.getFileName() + " is up";
                            default -> null;
                        })
                .filter(_ -> !subsystem.equals("usb") || !("" + part.getFileName()).matches("usb[0-9]+|[0-9]+-0:.*"));
    }

    private static Optional<String> opener(IntPredicate isOfDevice) {
        return ProcessHandle.allProcesses()
                .filter(process -> hasOpen(process.pid(), isOfDevice))
                .findFirst()
                .map(process -> "process %d (%s) has it open"
                        .formatted(process.pid(), process.info().command().orElse("unknown")));
    }

    private static boolean hasOpen(long pid, IntPredicate isOfDevice) {
        try {
            return Folders.list(Path.of("/proc/" + pid + "/fd")).stream()
                    .anyMatch(descriptor -> isNode(descriptor, isOfDevice));
        } catch (IOException | UncheckedIOException ended) {
            return false;
        }
    }

    /** Only what lies in /dev is looked at, since a file on a share that hangs would hang this too. */
    private static boolean isNode(Path descriptor, IntPredicate isOfDevice) {
        try {
            return Files.readSymbolicLink(descriptor).startsWith("/dev")
                    && ((Integer) Files.getAttribute(descriptor, "unix:mode") & FileStatus.TYPE)
                            == FileStatus.CHARACTER_DEVICE
                    && isOfDevice.test(((Long) Files.getAttribute(descriptor, "unix:rdev")).intValue());
        } catch (IOException closed) {
            return false;
        }
    }

    private static int node(int major, int minor) {
        return (minor & 0xff) | major << 8 | (minor & ~0xff) << 12;
    }
}
