package dev.ramet.support;

import dev.ramet.api.RametException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** The stored files that a listing had to leave out, so that front ends can name them. Nothing ever writes over one. */
public final class PassedOver {
    private static final Logger LOG = System.getLogger(PassedOver.class.getName());
    private static final Map<Path, String> REASONS = new ConcurrentSkipListMap<>();

    private PassedOver() {}

    /** Empty if the file, or the folder, cannot be read. The way out is for one that is not worth mending. */
    public static <T> Optional<T> read(Path place, String wayOut, Supplier<T> reader) {
        try {
            T value = reader.get();
            REASONS.remove(place);
            return Optional.of(value);
        } catch (RametException e) {
            String reason = e.getMessage() + (e instanceof StoredFormat.TooNew ? "" : "\nFix: mend it, or " + wayOut);
            // One that was removed meanwhile is not damaged.
            if (Files.exists(place) && !reason.equals(REASONS.put(place, reason))) {
                LOG.log(Level.WARNING, reason);
            }
            return Optional.empty();
        }
    }

    public static List<String> reasons() {
        REASONS.keySet().removeIf(Files::notExists);
        return List.copyOf(REASONS.values());
    }
}
