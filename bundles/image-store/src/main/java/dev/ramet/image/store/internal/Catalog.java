package dev.ramet.image.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.service.ImageDetails;
import dev.ramet.image.store.internal.merge.LayerMerger;
import dev.ramet.image.store.internal.merge.Tier;
import dev.ramet.oci.Configuration;
import dev.ramet.oci.ContentDigest;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The stored images and their names. An image's folder appears and disappears by one rename. */
final class Catalog {

    private static final String CONFIGURATION = "config.json";
    private static final String RECORD = "image.json";
    /** Marks an image that is about to get its first name or lose its last, so that a crash does not leave it nameless. */
    private static final String NEEDS_NAME = "needs-name";

    private static final StoredFormat<ImageRecord> RECORD_FORMAT =
            new StoredFormat<>("image record", ImageRecord.class, false, List.of(first -> first.putArray("tiers")));
    private static final StoredFormat<NameList> NAMES_FORMAT = new StoredFormat<>(
            "list of image names",
            NameList.class,
            false,
            List.of(first -> first.path("names")
                    .forEach(name -> ((ObjectNode) name).put("architecture", Architecture.AMD64.word()))));
    private static final Pattern ID_PREFIX = Pattern.compile("(?:sha256:)?[0-9a-f]{3,64}");

    /** One of format 1 lists no tiers. It has one, with no listing, and so shares nothing. */
    record ImageRecord(Instant stored, List<Tier> tiers) {
        ImageRecord {
            tiers = List.copyOf(tiers);
        }
    }

    record NameList(List<Name> names) {}

    private final Path images;
    private final Path namesFile;

    Catalog(Path folder) throws IOException {
        this.images = Files.createDirectories(folder.resolve("sha256"));
        this.namesFile = folder.resolve("names.json");
    }

    /** Finishes what a crash has cut short: each marked image stays if it has a name, and otherwise goes to the bin. */
    synchronized void recover(Path bin) throws IOException {
        for (String id : ids()) {
            Path mark = folderOf(id).resolve(NEEDS_NAME);
            if (!Files.exists(mark)) {
                continue;
            }
            if (isNamed(id, names().values())) {
                Files.delete(mark);
            } else {
                Files.move(folderOf(id), bin.resolve(Digests.hex(id)), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    private static boolean isNamed(String id, Collection<Name> names) {
        return names.stream().anyMatch(name -> name.id().equals(id));
    }

    /** Completes a folder that holds these tiers, so that it can be added. */
    static void describe(Path draft, Configuration configuration, List<Tier> tiers) throws IOException {
        Files.write(draft.resolve(CONFIGURATION), configuration.content());
        RECORD_FORMAT.writeVolatile(draft.resolve(RECORD), new ImageRecord(Instant.now(), tiers));
    }

    /** The folders of the stored images. */
    synchronized List<Path> folders() throws IOException {
        return ids().stream().map(this::folderOf).toList();
    }

    /** Those of an image's folder that are worth sharing. A damaged image has none. */
    static List<Tier> shareable(Path folder) {
        try {
            List<Tier> tiers = RECORD_FORMAT.read(folder.resolve(RECORD)).tiers();
            return tiers.size() > 1 || Files.size(Tier.fileSystem(folder, 0)) >= LayerMerger.SMALLEST_SHARED_BYTES
                    ? tiers
                    : List.of();
        } catch (IOException | RametException e) {
            return List.of();
        }
    }

    /** Links into a draft as many of its lowest tiers as one of these folders has, and returns those. */
    synchronized List<Tier> share(List<Path> folders, List<String> diffIds, Path draft) throws IOException {
        List<Tier> most = List.of();
        Path owner = draft;
        for (Path folder : folders) {
            List<Tier> tiers = shareable(folder).stream()
                    .takeWhile(tier -> tier.begins(diffIds))
                    .toList();
            if (tiers.size() == Image.MAX_TIERS && Tier.layersIn(tiers) < diffIds.size()) {
                // Its own layers need a tier too.
                tiers = tiers.subList(0, tiers.size() - 1);
            }
            if (Tier.layersIn(tiers) > Tier.layersIn(most)) {
                most = tiers;
                owner = folder;
            }
        }
        for (int index = 0; index < most.size(); index++) {
            Folders.linkOrCopy(Tier.fileSystem(owner, index), Tier.fileSystem(draft, index));
            Folders.linkOrCopy(Tier.listing(owner, index), Tier.listing(draft, index));
        }
        return most;
    }

    boolean holds(String id) {
        return Files.isDirectory(folderOf(id));
    }

    /** The first of these names that is stored. */
    synchronized Optional<Name> firstOf(List<String> candidates, Architecture architecture) {
        Map<String, Name> names = names();
        return candidates.stream()
                .flatMap(text -> Stream.ofNullable(names.get(Name.keyOf(text, architecture))))
                .findFirst();
    }

    /** The id that starts so, if the text is the start of an id at all. */
    synchronized Optional<String> idStartingWith(String text) throws IOException {
        if (!ID_PREFIX.matcher(text).matches()) {
            return Optional.empty();
        }
        List<String> ids = ids().stream()
                .filter(id -> Digests.hex(id).startsWith(Digests.hex(text)))
                .toList();
        if (ids.size() > 1) {
            throw RametException.invalid(
                    "%s could mean any of %s; give more of the id".formatted(text, String.join(", ", ids)));
        }
        return ids.stream().findFirst();
    }

    synchronized Optional<Image> image(String id) throws IOException {
        return holds(id) ? Optional.of(read(id, names().values())) : Optional.empty();
    }

    synchronized Configuration configuration(String id) throws IOException {
        return new Configuration(Files.readAllBytes(folderOf(id).resolve(CONFIGURATION)));
    }

    synchronized ImageDetails details(String id) throws IOException {
        return new ImageDetails(
                new String(Files.readAllBytes(folderOf(id).resolve(CONFIGURATION)), UTF_8),
                names().values().stream()
                        .filter(name -> name.id().equals(id)
                                && !name.source().isEmpty()
                                && !name.stamp().isEmpty())
                        .collect(Collectors.toMap(Name::text, Name::stamp, (one, _) -> one)));
    }

    /** Newest first. */
    synchronized List<Image> list() throws IOException {
        Collection<Name> names = names().values();
        List<Image> all = new ArrayList<>();
        for (String id : ids()) {
            PassedOver.read(folderOf(id), "run \"ramet image rm " + id + "\"", () -> {
                        try {
                            return read(id, names);
                        } catch (IOException e) {
                            throw RametException.cannot("read the image in " + folderOf(id), e);
                        }
                    })
                    .ifPresent(all::add);
        }
        all.sort(Comparator.comparing(Image::stored).reversed());
        return all;
    }

    /** Moves finished folders in, by id, and points names at their images: all of it or none. */
    synchronized void add(Map<String, Path> drafts, List<Name> added) throws IOException {
        Map<String, Name> before = names();
        Map<String, Name> after = new TreeMap<>(before);
        added.forEach(name -> after.put(name.key(), name));
        try (Undo undo = new Undo()) {
            for (Map.Entry<String, Path> draft : drafts.entrySet()) {
                if (isNamed(draft.getKey(), added)) {
                    Files.createFile(draft.getValue().resolve(NEEDS_NAME));
                }
                undo.add(() -> Folders.delete(folderOf(draft.getKey())));
                Folders.publish(draft.getValue(), folderOf(draft.getKey()));
            }
            if (!after.equals(before)) {
                undo.add(() -> write(before));
                write(after);
            }
            undo.keep();
        }
        for (String id : drafts.keySet()) {
            Files.deleteIfExists(folderOf(id).resolve(NEEDS_NAME));
        }
    }

    /** Removes a name, and with its last name moves the image to the bin. */
    synchronized void removeName(Name name, Path bin) throws IOException {
        Map<String, Name> names = names();
        if (!names.remove(name.key(), name)) {
            return;
        }
        if (isNamed(name.id(), names.values())) {
            write(names);
        } else {
            removeImage(name.id(), bin);
        }
    }

    /** The names go first, so that a crash leaves no name for nothing. */
    synchronized void removeImage(String id, Path bin) throws IOException {
        Map<String, Name> names = names();
        if (names.values().removeIf(name -> name.id().equals(id))) {
            if (holds(id)) {
                Files.write(folderOf(id).resolve(NEEDS_NAME), new byte[0]);
            }
            write(names);
        }
        if (holds(id)) {
            Files.move(folderOf(id), bin.resolve("removed"), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private Image read(String id, Collection<Name> names) throws IOException {
        Path folder = folderOf(id);
        ImageRecord record = RECORD_FORMAT.read(folder.resolve(RECORD));
        List<Path> tiers = IntStream.range(0, Math.max(1, record.tiers().size()))
                .mapToObj(index -> Tier.fileSystem(folder, index))
                .toList();
        long bytes = 0;
        for (Path tier : tiers) {
            bytes += Files.size(tier);
        }
        return new Image(
                id,
                names.stream()
                        .filter(name -> name.id().equals(id))
                        .map(Name::text)
                        .distinct()
                        .toList(),
                configuration(id).settings(),
                tiers.getFirst(),
                bytes,
                record.stored(),
                tiers.subList(1, tiers.size()));
    }

    private List<String> ids() throws IOException {
        return Folders.list(images).stream()
                .map(folder -> "sha256:" + folder.getFileName())
                .filter(id -> ContentDigest.tryParse(id).isPresent())
                .toList();
    }

    private Path folderOf(String id) {
        return images.resolve(Digests.hex(id));
    }

    private Map<String, Name> names() {
        Map<String, Name> names = new TreeMap<>();
        if (Files.exists(namesFile)) {
            NAMES_FORMAT.read(namesFile).names().forEach(name -> names.put(name.key(), name));
        }
        return names;
    }

    private void write(Map<String, Name> names) {
        NAMES_FORMAT.write(namesFile, new NameList(List.copyOf(names.values())));
    }
}
