package dev.ramet.docker.internal.resource;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Volumes;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.support.PassedOver;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ramet 0.1.0 kept the labels of networks and volumes in files of their own. This moves them into the records. */
public final class LabelMigration {
    private static final StoredFormat<Stored> FORMAT = StoredFormat.first("list of labels", Stored.class);

    /** A key is {@code NAME@CREATED}, which tells a network or volume from a later one of the same name. */
    record Stored(Map<String, Map<String, String>> labels) {}

    private LabelMigration() {}

    public static void run(Services services) {
        Networks networks = services.networks();
        Volumes volumes = services.volumes();
        move(
                services.folder().resolve("networks.json"),
                name -> networks.exists(name) ? networks.get(name).created() : null,
                networks::setLabels);
        move(
                services.folder().resolve("volumes.json"),
                name -> volumes.exists(name) ? volumes.get(name).created() : null,
                volumes::setLabels);
    }

    /** The file goes last, so a move that fails or is cut short is made again. */
    private static void move(
            Path file, Function<String, @Nullable Instant> created, BiConsumer<String, Map<String, String>> setLabels) {
        PassedOver.read(file, "delete it, which loses those labels", () -> {
            if (Files.exists(file)) {
                FORMAT.read(file).labels().forEach((key, labels) -> {
                    String name = key.split("@", 2)[0];
                    if (key.equals(name + "@" + created.apply(name))) {
                        setLabels.accept(name, labels);
                    }
                });
            }
            try {
                return Files.deleteIfExists(file);
            } catch (IOException e) {
                throw RametException.cannot("remove " + file, e);
            }
        });
    }
}
