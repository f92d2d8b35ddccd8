package dev.ramet.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A system that has been set up, from which clones start. It stays in Ramet's home for later runs. */
public final class Snapshot {
    private static final int DIGITS = 12;
    /** A file lock belongs to the whole process, so its threads need one of their own. */
    private static final Map<String, Object> PREPARING = new ConcurrentHashMap<>();

    private final Ramet ramet;
    private final String tag;
    private final Optional<String> onlyService;

    private Snapshot(Ramet ramet, String tag, Optional<String> onlyService) {
        this.ramet = ramet;
        this.tag = tag;
        this.onlyService = onlyService;
    }

    /** Its name in Ramet. */
    public String tag() {
        return tag;
    }

    public Clone newClone() {
        return ramet.createGroup(Map.of("snapshot", tag), onlyService);
    }

    /** Keeps this many clones ready, each of which has been through {@code warm}. */
    public ClonePool pool(int ready, Consumer<Clone> warm) {
        return new ClonePool(this, ready, warm);
    }

    static Snapshot prepare(Ramet ramet, String name, Template template, Consumer<Clone> setUp) {
        String plain = name.replaceAll("[^a-zA-Z0-9]", "-");
        // Two projects may use the same name.
        String stem = "java-" + plain.substring(Math.max(0, plain.length() - 22)) + "-"
                + digest(List.of(name, Path.of("").toAbsolutePath().toString())).substring(0, 6) + "-";
        Snapshot snapshot =
                new Snapshot(ramet, stem + key(ramet, template).substring(0, DIGITS), template.onlyService());
        Path lock = Path.of(
                System.getProperty("java.io.tmpdir"), "ramet-" + System.getProperty("user.name") + "-" + stem + "lock");
        synchronized (PREPARING.computeIfAbsent(stem, key -> new Object())) {
            try (FileChannel file = FileChannel.open(
                            lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
                    FileLock held = file.lock()) {
                if (!succeeds(() -> ramet.api().ask("/group-snapshots/" + snapshot.tag + "/verify", null))) {
                    snapshot.replaceEarlier(stem, template, setUp);
                }
                return snapshot;
            } catch (IOException e) {
                throw new RametFailure("cannot lock " + lock + ": " + e, e);
            }
        }
    }

    /** An earlier one that another JVM still has clones of is refused, and goes next time. */
    private void replaceEarlier(String stem, Template template, Consumer<Clone> setUp) {
        for (String other : storedTags()) {
            if (other.startsWith(stem)) {
                succeeds(() -> ramet.api().delete("/group-snapshots/" + other));
            }
        }
        try (Clone source = ramet.start(template)) {
            setUp.accept(source);
            ramet.api().post("/group-snapshots", Map.of("group", source.name(), "tag", tag));
        }
    }

    private List<String> storedTags() {
        List<String> tags = new ArrayList<>();
        for (String query = ""; ; ) {
            Json page = ramet.api().get("/group-snapshots" + query);
            page.get("items").items().forEach(item -> tags.add(item.get("name").text()));
            if (!page.get("next").isPresent()) {
                return tags;
            }
            query = "?after=" + URLEncoder.encode(page.get("next").text(), UTF_8);
        }
    }

    /** False if the daemon refuses. It throws if the daemon does not answer. */
    private static boolean succeeds(Runnable request) {
        try {
            request.run();
            return true;
        } catch (RametFailure e) {
            if (e.kind().isEmpty()) {
                throw e;
            }
            return false;
        }
    }

    private static String key(Ramet ramet, Template template) {
        List<String> parts = new ArrayList<>(List.of(
                template.version(),
                template.withProject(ramet.variables(), project -> ramet.api().ask("/project-digest", project))
                        .get("digest")
                        .text()));
        for (Path input : template.inputs()) {
            try (Stream<Path> tree = Files.walk(input, FileVisitOption.FOLLOW_LINKS)) {
                for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                    MessageDigest content = sha256();
                    try (InputStream in = new DigestInputStream(Files.newInputStream(file), content)) {
                        in.transferTo(OutputStream.nullOutputStream());
                    }
                    parts.add(input.relativize(file) + " " + HexFormat.of().formatHex(content.digest()));
                }
            } catch (IOException | UncheckedIOException e) {
                throw new RametFailure("cannot read the input " + input + ": " + e, e);
            }
        }
        return digest(parts);
    }

    private static String digest(List<String> parts) {
        return HexFormat.of().formatHex(sha256().digest(String.join("\0", parts).getBytes(UTF_8)));
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
