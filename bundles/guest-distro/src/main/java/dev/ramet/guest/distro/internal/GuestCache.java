package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Read-only files named by their digest, and records that say which of them were made from which inputs. Readers take
 * no lock, since everything appears by rename. Makers take turns, also across daemons, so that nothing is made twice.
 */
final class GuestCache {
    /** A record of something made. */
    interface Product {
        /** The digests of the files that it needs. */
        List<String> blobs();
    }

    /** Makes a product, with an empty folder that is deleted afterwards. */
    interface Maker<T> {
        T make(Path scratch) throws IOException;
    }

    /** A file lock belongs to the whole process, so its threads need a lock of their own. */
    private static final Map<Path, Semaphore> THREAD_TURNS = new ConcurrentHashMap<>();

    private final Path root;

    GuestCache(Path root) {
        this.root = root.toAbsolutePath();
    }

    Path blob(String digest) {
        return root.resolve("blobs").resolve(Digests.hex(digest));
    }

    /** Stores a file and returns its digest. Only a {@link Maker} may call this. */
    String store(byte[] content) throws IOException {
        return store(Files.write(scratch().resolve("blob"), content));
    }

    /** The same for a file in the maker's folder, which is moved away. */
    String store(Path draft) throws IOException {
        String digest = Digests.of(draft);
        if (!Files.exists(blob(digest))) {
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("r--r--r--"));
            Files.createDirectories(root.resolve("blobs"));
            Folders.publish(draft, blob(digest));
        }
        return digest;
    }

    /** Returns what was made from these inputs, making it if its record or any of its files is missing. */
    <T extends Product> T obtain(StoredFormat<T> format, String inputs, Progress progress, Maker<T> maker)
            throws IOException {
        Path record = recordOf(format, inputs);
        Optional<T> found = find(format, record);
        if (found.isPresent()) {
            return found.get();
        }
        Files.createDirectories(root.resolve("records"));
        try (Undo turn = new Undo()) {
            takeTurn(turn, progress);
            found = find(format, record);
            if (found.isPresent()) {
                return found.get();
            }
            // A maker that crashed may have left its folder behind.
            Folders.delete(scratch());
            turn.add(() -> Folders.delete(scratch()));
            T product = maker.make(Files.createDirectory(scratch()));
            format.write(record, product);
            return product;
        }
    }

    boolean holds(StoredFormat<? extends Product> format, String inputs) {
        return find(format, recordOf(format, inputs)).isPresent();
    }

    /** With the version in the name, different versions of Ramet can share the cache. */
    private Path recordOf(StoredFormat<?> format, String inputs) {
        String key = Digests.of((format.what() + " " + format.version() + "\n" + inputs).getBytes(UTF_8));
        return root.resolve("records").resolve(Digests.hex(key) + ".json");
    }

    private void takeTurn(Undo turn, Progress progress) throws IOException {
        Semaphore threads = THREAD_TURNS.computeIfAbsent(root.toRealPath(), _ -> new Semaphore(1));
        try {
            threads.acquire();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        turn.add(threads::release);
        FileChannel lock = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        turn.add(lock);
        if (lock.tryLock() == null) {
            progress.notice("Waiting for another Ramet that is preparing the guest");
            lock.lock();
        }
    }

    private <T extends Product> Optional<T> find(StoredFormat<T> format, Path record) {
        try {
            return Optional.of(format.read(record))
                    .filter(product -> product.blobs().stream().map(this::blob).allMatch(Files::exists));
        } catch (RametException missingOrDamaged) {
            return Optional.empty();
        }
    }

    private Path scratch() {
        return root.resolve("scratch");
    }
}
