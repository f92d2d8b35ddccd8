package dev.ramet.core.internal.folder;

import dev.ramet.api.RametException;
import dev.ramet.api.process.Program;
import dev.ramet.support.HostTool;
import dev.ramet.support.Mutex;
import dev.ramet.support.Parallel;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What one start of a VM has taken outside its folder. Each item is written down before it is taken, so that
 * {@link #release} can give back whatever a crash left. A lease is a link to the VM's folder, and counts only while this
 * record is there.
 */
public final class Holdings {
    private static final Logger LOG = System.getLogger(Holdings.class.getName());

    private static final String FILE = "network.json";
    private static final StoredFormat<Held> FORMAT = StoredFormat.first("network's record", Held.class);

    /** A file lock belongs to the whole process, so its threads need a lock of their own. */
    private static final Mutex BREAKING = new Mutex();

    record Held(List<Path> leases, List<Program> undo) {}

    private final Path folder;
    private final List<Path> leases = new ArrayList<>();
    private final List<Program> undo = new ArrayList<>();

    public Holdings(Path folder) {
        this.folder = folder;
    }

    /** For a VM that is running, and takes more. */
    public static Holdings resume(Path folder) {
        Holdings holdings = new Holdings(folder);
        if (Files.exists(folder.resolve(FILE))) {
            Held held = FORMAT.read(folder.resolve(FILE));
            holdings.leases.addAll(held.leases());
            holdings.undo.addAll(held.undo());
        }
        return holdings;
    }

    public static boolean existIn(Path folder) {
        return Files.exists(folder.resolve(FILE));
    }

    /** The folder of the VM that has the lease. */
    public static Optional<Path> holderOf(Path lease) {
        try {
            return Optional.of(Files.readSymbolicLink(lease)).filter(Holdings::existIn);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public boolean take(Path lease) {
        if (holderOf(lease).isPresent()) {
            return false;
        }
        leases.add(lease);
        write();
        try {
            if (Files.isSymbolicLink(lease)) {
                BREAKING.run(() -> breakIfStale(lease));
            }
            Files.createSymbolicLink(lease, folder);
            return true;
        } catch (FileAlreadyExistsException e) {
            leases.removeLast();
            write();
            return false;
        } catch (IOException e) {
            throw RametException.cannot("lease an address", e);
        }
    }

    public void undoWith(Program program) {
        undo.add(program);
        write();
    }

    /** For a VM whose processes have ended. */
    public static void release(Path folder) throws IOException {
        if (!existIn(folder)) {
            return;
        }
        Held held = read(folder);
        // After the host has restarted, there is nothing to undo, and the addresses may be another VM's.
        if (held.leases().stream().allMatch(lease -> holderOf(lease).stream().allMatch(folder::equals))) {
            Uninterruptible.run(() -> Parallel.forEach(held.undo(), 4, program -> run(program, folder)));
        }
        for (Path lease : held.leases()) {
            if (holderOf(lease).filter(folder::equals).isPresent()) {
                Files.deleteIfExists(lease);
            }
        }
        Files.deleteIfExists(folder.resolve(FILE));
    }

    private static Held read(Path folder) {
        try {
            return FORMAT.read(folder.resolve(FILE));
        } catch (RametException e) {
            // Only a power cut leaves it damaged, and that has given everything back.
            LOG.log(Level.WARNING, e.getMessage());
            return new Held(List.of(), List.of());
        }
    }

    private static void run(Program program, Path folder) {
        ProcessBuilder command = new ProcessBuilder(program.command()).directory(folder.toFile());
        command.environment().clear();
        command.environment().putAll(program.environment());
        try {
            new HostTool(program.command().getFirst(), "ramet").run(command, Timeouts.seconds(60));
        } catch (RametException e) {
            LOG.log(Level.DEBUG, e.getMessage());
        }
    }

    /** Under a lock, or the second of two takers would delete the first one's new lease. */
    private void breakIfStale(Path lease) {
        try (FileChannel file = FileChannel.open(
                        lease.resolveSibling(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                FileLock _ = file.lock()) {
            if (holderOf(lease).stream().allMatch(folder::equals)) {
                Files.deleteIfExists(lease);
            }
        } catch (IOException e) {
            throw RametException.cannot("take over the lease " + lease, e);
        }
    }

    private void write() {
        FORMAT.writeVolatile(folder.resolve(FILE), new Held(leases, undo));
    }
}
