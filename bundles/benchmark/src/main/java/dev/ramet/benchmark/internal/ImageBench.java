package dev.ramet.benchmark.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarWriter;
import dev.ramet.support.Json;
import dev.ramet.support.Undo;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** The pull of an image whose base is stored, beside that of an image which has nothing but its own layer. */
record ImageBench(Rig rig, int runs) {
    static final String SUBJECT = "second image on a stored base";

    private static final String OWN = "its own layer alone";
    private static final int BASE_FILES = 4000;
    private static final int OWN_FILES = 2000;
    private static final int FILE_BYTES = 24 << 10;
    private static final double MEBIBYTE = 1 << 20;

    private record Pulls(Samples millis, Samples fetched, Samples stored) {
        Pulls() {
            this(new Samples(), new Samples(), new Samples());
        }
    }

    List<Report> measure() {
        rig.say("Pulling images from a registry on loopback");
        try (Undo afterwards = new Undo()) {
            Path folder = Rig.newFolder(afterwards);
            LoopbackRegistry registry = new LoopbackRegistry(folder);
            afterwards.add(registry);
            List<String> images =
                    write(folder).stream().map(registry::reference).toList();
            Pulls alone = new Pulls();
            Pulls second = new Pulls();
            for (int run = 0; run < runs; run++) {
                remove(pull(registry, images.get(0), alone));
                String base = pull(registry, images.get(1), new Pulls());
                remove(pull(registry, images.get(2), second));
                remove(base);
            }
            return Stream.of(
                            Report.timed(SUBJECT, second.millis(), OWN, alone.millis()),
                            Report.ratio(
                                    "the same: fetched",
                                    second.fetched().median(),
                                    "MiB",
                                    OWN,
                                    alone.fetched().median()),
                            Report.ratio(
                                    "the same: stored",
                                    second.stored().median(),
                                    "MiB",
                                    OWN,
                                    alone.stored().median()))
                    .map(report -> report.atMost(1.1).on("no engine"))
                    .toList();
        } catch (IOException e) {
            throw RametException.cannot("make the images", e);
        }
    }

    /** Returns the digests of three: the own layer alone, the base, and both. */
    private static List<String> write(Path folder) throws IOException {
        byte[] base = layer("base", BASE_FILES);
        byte[] own = layer("own", OWN_FILES);
        List<String> digests = new ArrayList<>();
        for (List<byte[]> layers : List.of(List.of(own), List.of(base), List.of(base, own))) {
            digests.add(new LayoutWriter(folder)
                    .addImage(
                            LayoutWriter.configuration(Architecture.HOST, Json.MAPPER.createObjectNode(), layers),
                            layers)
                    .get("digest")
                    .asText());
        }
        return digests;
    }

    private static byte[] layer(String folder, int files) throws IOException {
        ByteArrayOutputStream layer = new ByteArrayOutputStream(files * (FILE_BYTES + 1024));
        TarWriter tar = new TarWriter(layer);
        byte[] content = new byte[FILE_BYTES];
        for (int number = 0; number < files; number++) {
            ThreadLocalRandom.current().nextBytes(content);
            tar.add(
                    "%s/%d/%d".formatted(folder, number / 50, number),
                    Metadata.file(0644, FILE_BYTES),
                    new ByteArrayInputStream(content));
        }
        tar.finish();
        return layer.toByteArray();
    }

    /** Returns the image's id. */
    private String pull(LoopbackRegistry registry, String reference, Pulls pulls) {
        long sent = registry.sentBytes();
        long stored = rig.bytesIn("images");
        pulls.millis().time(() -> rig.ramet("pull", reference));
        pulls.fetched().add((registry.sentBytes() - sent) / MEBIBYTE);
        pulls.stored().add((rig.bytesIn("images") - stored) / MEBIBYTE);
        return rig.services.images().get(reference).id();
    }

    private void remove(String id) {
        rig.services.images().remove(id);
    }
}
