package dev.ramet.topology.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.NameLocks;
import dev.ramet.support.PassedOver;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** A folder of records by name, which are also kept in memory. Whoever changes one holds its name. */
final class Records<T> {

    private static final String SUFFIX = ".json";

    private final Path folder;
    private final StoredFormat<T> format;
    private final ConcurrentSkipListMap<String, T> known = new ConcurrentSkipListMap<>();
    private final NameLocks locks = new NameLocks();

    Records(Path folder, StoredFormat<T> format) throws IOException {
        this.folder = Files.createDirectories(folder);
        this.format = format;
        for (Path file : Folders.list(folder)) {
            String name = String.valueOf(file.getFileName());
            if (name.endsWith(SUFFIX)) {
                PassedOver.read(file, "delete it, and remove what it stood for one by one", () -> format.read(file))
                        .ifPresent(value -> known.put(name.substring(0, name.length() - SUFFIX.length()), value));
            } else if (name.startsWith(".")) {
                Files.deleteIfExists(file);
            }
        }
    }

    /** One that was passed over says again why, and is never written over. */
    Optional<T> find(String name) {
        return Optional.ofNullable(known.get(name))
                .or(() -> Layout.isName(name) && Files.exists(fileOf(name))
                        ? Optional.of(format.read(fileOf(name)))
                        : Optional.empty());
    }

    List<T> list() {
        return List.copyOf(known.values());
    }

    T put(String name, T value) {
        format.write(fileOf(name), value);
        known.put(name, value);
        return value;
    }

    void delete(String name) {
        try {
            Files.deleteIfExists(fileOf(name));
            known.remove(name);
        } catch (IOException e) {
            throw RametException.cannot("delete the " + format.what(), e);
        }
    }

    /** Waits until no other thread holds the name. */
    <R> R holding(String name, Supplier<R> work) {
        try (NameLocks.Hold _ = locks.take(List.of(name))) {
            return work.get();
        }
    }

    void hold(String name, Runnable work) {
        holding(name, () -> {
            work.run();
            return name;
        });
    }

    private Path fileOf(String name) {
        return folder.resolve(name + SUFFIX);
    }
}
