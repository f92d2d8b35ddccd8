package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.RametException;
import dev.ramet.linux.OpenFile;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The records and locks that all homes of a host share. A group is held while anyone has a shared {@code flock} on its file,
 * so that a daemon and a keeper can hold it at once, and a crash lets go. It is taken by one who finds no such lock.
 */
record Ledger(Path folder) {
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** An IOMMU group that is held. */
    record Hold(Path lock, OpenFile file) implements AutoCloseable {
        @Override
        public void close() {
            file.close();
        }
    }

    /** The numbers of groups change with a boot, but no lock outlasts one. */
    Optional<Hold> tryHold(PciFunction device) {
        Path lock = folder.resolve("group-" + device.group() + ".lock");
        try (OpenFile turn = open(folder.resolve("turn.lock"));
                Undo undo = new Undo()) {
            while (!turn.tryFlock(OpenFile.Lock.EXCLUSIVE)) {
                pause();
            }
            OpenFile file = open(lock);
            undo.add(file);
            if (!file.tryFlock(OpenFile.Lock.EXCLUSIVE) || !file.tryFlock(OpenFile.Lock.SHARED)) {
                return Optional.empty();
            }
            undo.keep();
            return Optional.of(new Hold(lock, file));
        } catch (IOException e) {
            throw RametException.cannot("lock the GPU " + device, e);
        }
    }

    /** Whatever is not known to be clean is not. */
    Entry read(PciFunction function) {
        if (!Files.exists(recordOf(function))) {
            return entry(Entry.Condition.DIRTY, null, "it has never been scrubbed");
        }
        try {
            Entry stored = Entry.FORMAT.read(recordOf(function));
            return stored.condition() == Entry.Condition.CLEAN
                            && !(stored.boot().equals(ProcFiles.bootId()) && function.isOnVfio())
                    ? entry(Entry.Condition.DIRTY, null, "the host may have used it since its scrub")
                    : stored;
        } catch (RametException e) {
            return entry(Entry.Condition.QUARANTINED, null, e.getMessage());
        }
    }

    /** It is on disk when this returns. Only the holder of the group may call it. */
    void write(PciFunction function, Entry.Condition condition, @Nullable String holder, @Nullable String reason) {
        Entry.FORMAT.write(recordOf(function), entry(condition, holder, reason));
    }

    static void pause() {
        try {
            Thread.sleep(PAUSE);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private OpenFile open(Path lock) throws IOException {
        if (!Files.exists(lock)) {
            // Whoever can open a lock can hold it.
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            Files.write(lock, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        return OpenFile.open(lock, OpenFile.READ);
    }

    private Path recordOf(PciFunction function) {
        return folder.resolve(function.address() + ".json");
    }

    private static Entry entry(Entry.Condition condition, @Nullable String holder, @Nullable String reason) {
        return new Entry(condition, ProcFiles.bootId(), holder, reason);
    }
}
