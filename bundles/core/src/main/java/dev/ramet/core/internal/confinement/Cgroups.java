package dev.ramet.core.internal.confinement;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives each VM a cgroup under one parent. A link in the VM's folder names it before it is made. */
public record Cgroups(Path parent, Set<String> controllers) {
    private static final Logger LOG = System.getLogger(Cgroups.class.getName());
    private static final Path ROOT = Path.of("/sys/fs/cgroup");
    private static final String LINK = "cgroup";
    private static final List<String> WANTED = List.of("cpu", "memory", "pids", "io", "cpuset");
    private static final int PERIOD_MICROSECONDS = 100_000;

    /** An emulator keeps the guest's translated code as well. */
    private static final int TRANSLATION_MIB = 256;

    static Cgroups find(ConfinementSettings settings) {
        if (settings.cgroup().equalsIgnoreCase("none")) {
            throw RametException.unavailable("the settings turn them off");
        }
        try {
            Path parent = settings.cgroup().equalsIgnoreCase("auto") ? nearestParent() : Path.of(settings.cgroup());
            Path enabled = parent.resolve("cgroup.subtree_control");
            for (String controller : words(parent.resolve("cgroup.controllers"))) {
                if (WANTED.contains(controller) && !words(enabled).contains(controller)) {
                    write(enabled, "+" + controller);
                }
            }
            return new Cgroups(parent, Set.copyOf(words(enabled)));
        } catch (IOException e) {
            throw RametException.cannot("use cgroups", e);
        }
    }

    /** A cgroup that holds processes cannot have limited children, so VMs go beside the daemon, under the same limits. */
    private static Path nearestParent() throws IOException {
        if (!Files.exists(ROOT.resolve("cgroup.controllers"))) {
            throw RametException.unavailable(ROOT + " is not cgroup v2");
        }
        for (Path cgroup = Path.of(ROOT + OwnProcess.cgroup()).normalize();
                cgroup != null && cgroup.startsWith(ROOT);
                cgroup = cgroup.getParent()) {
            Path members = cgroup.resolve("cgroup.procs");
            boolean top = !Files.exists(cgroup.resolve("cgroup.type"));
            if (Files.isWritable(members) && (top || words(members).isEmpty())) {
                return cgroup;
            }
        }
        throw RametException.unavailable("no cgroup is delegated to this user");
    }

    void requireControllers(ConfinementSettings settings) {
        Set<String> missing = new TreeSet<>(List.of("cpu", "memory", "pids"));
        if (limitsIo(settings)) {
            missing.add("io");
        }
        missing.removeAll(controllers);
        if (!missing.isEmpty()) {
            throw RametException.unavailable(parent + " has no controller for " + String.join(", ", missing));
        }
    }

    Path create(Path folder) throws IOException {
        release(folder);
        Path cgroup = parent.resolve("ramet-" + UUID.randomUUID());
        Files.createSymbolicLink(folder.resolve(LINK), cgroup);
        return Files.createDirectory(cgroup);
    }

    void limit(Path cgroup, MachineSpec spec, List<Integer> processors, ConfinementSettings settings)
            throws IOException {
        long percent = 100L * spec.cpus() + settings.cpu_overhead_percent();
        long mebibytes = (long) spec.memoryMib()
                + settings.memory_overhead_mib()
                + (spec.accelerator() == Accelerator.EMULATED ? TRANSLATION_MIB : 0);
        set(cgroup, "cpu.max", percent * PERIOD_MICROSECONDS / 100 + " " + PERIOD_MICROSECONDS);
        set(cgroup, "memory.max", mebibytes + "M");
        set(cgroup, "pids.max", Long.toString((long) spec.cpus() + settings.threads()));
        if (!processors.isEmpty()) {
            set(cgroup, "cpuset.cpus", processors.stream().map(String::valueOf).collect(Collectors.joining(",")));
        }
        if (limitsIo(settings)) {
            set(
                    cgroup,
                    "io.max",
                    "%s rbps=%2$s wbps=%2$s riops=%3$s wiops=%3$s"
                            .formatted(
                                    diskOf(spec.folder()),
                                    orMax((long) settings.io_mib_per_second() << 20),
                                    orMax(settings.io_operations_per_second())));
        }
    }

    /** Whether the kernel ended a process of this VM for passing its limit. */
    public static boolean ranOutOfMemory(Path folder) {
        try {
            return Files.readAllLines(folder.resolve(LINK).resolve("memory.events")).stream()
                    .anyMatch(line -> line.matches("oom_kill [1-9].*"));
        } catch (IOException e) {
            return false;
        }
    }

    /** Removes the cgroup of a VM that has ended, if it has one. Processes whose keeper was killed may still be going. */
    public static void release(Path folder) throws IOException {
        Path link = folder.resolve(LINK);
        if (!Files.isSymbolicLink(link)) {
            return;
        }
        long deadline = System.nanoTime() + Timeouts.seconds(10).toNanos();
        while (true) {
            try {
                Files.deleteIfExists(Files.readSymbolicLink(link));
                break;
            } catch (FileSystemException e) {
                if (e instanceof AccessDeniedException || System.nanoTime() > deadline) {
                    LOG.log(Level.WARNING, "cannot remove the cgroup " + e.getMessage());
                    break;
                }
                LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            }
        }
        Files.delete(link);
    }

    private static boolean limitsIo(ConfinementSettings settings) {
        return settings.io_mib_per_second() > 0 || settings.io_operations_per_second() > 0;
    }

    private static String orMax(long limit) {
        return limit == 0 ? "max" : Long.toString(limit);
    }

    /** Limits are set on a whole disk, never on a partition. */
    private static String diskOf(Path folder) throws IOException {
        long number = (Long) Files.getAttribute(folder, "unix:dev");
        Path device = Path.of(
                "/sys/dev/block/%d:%d".formatted(number >> 8 & 0xFFF, (number & 0xFF) | (number >> 12 & 0xFFF00)));
        if (!Files.exists(device)) {
            throw RametException.unavailable(
                    "the I/O limits under [confinement] in config.toml need a home on a single block device");
        }
        return words(device.resolve(Files.exists(device.resolve("partition")) ? "../dev" : "dev"))
                .getFirst();
    }

    private void set(Path cgroup, String file, String value) throws IOException {
        if (controllers.contains(file.substring(0, file.indexOf('.')))) {
            write(cgroup.resolve(file), value);
        }
    }

    private static void write(Path file, String value) throws IOException {
        try {
            Files.writeString(file, value, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new IOException("writing " + value + " to " + file + " failed: " + e.getMessage(), e);
        }
    }

    private static List<String> words(Path file) throws IOException {
        return Stream.of(Files.readString(file).split("\\s+"))
                .filter(word -> !word.isEmpty())
                .toList();
    }
}
