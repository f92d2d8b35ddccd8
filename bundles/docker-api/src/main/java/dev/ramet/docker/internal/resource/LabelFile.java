package dev.ramet.docker.internal.resource;

import static java.util.Objects.requireNonNull;

import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The labels of networks or of volumes, which have none in Ramet. A key tells one from a later one of the same name. */
final class LabelFile {
    private static final StoredFormat<Stored> FORMAT = StoredFormat.first("list of labels", Stored.class);

    record Stored(Map<String, Map<String, String>> labels) {}

    private final Path file;

    LabelFile(Path file) {
        this.file = file;
    }

    static String key(String name, Instant created) {
        return name + "@" + created;
    }

    synchronized Map<String, Map<String, String>> read() {
        return Files.exists(file) ? FORMAT.read(file).labels() : Map.of();
    }

    /** Drops the labels of those that are gone. */
    synchronized void add(String key, Map<String, String> labels, Supplier<Stream<String>> existing)
            throws IOException {
        if (!labels.isEmpty()) {
            Map<String, Map<String, String>> all = new TreeMap<>(read());
            all.keySet().retainAll(existing.get().collect(Collectors.toSet()));
            all.put(key, labels);
            Files.createDirectories(requireNonNull(file.getParent()));
            FORMAT.write(file, new Stored(all));
        }
    }
}
