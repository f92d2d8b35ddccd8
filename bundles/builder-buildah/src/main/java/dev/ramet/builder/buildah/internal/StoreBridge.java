package dev.ramet.builder.buildah.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.image.Image;
import dev.ramet.api.service.Images;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.Subprocess;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.oci.tar.TarWriter;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Json;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Carries images between Ramet's store and Buildah's. Ramet keeps an image as a few tiers, without its layers. So one that Buildah
 * did not build or pull itself gets there with a layer for each tier, and has another id.
 */
record StoreBridge(Buildah buildah, Images images) {
    private static final HostTool SQFS2TAR = new HostTool("sqfs2tar", "squashfs-tools-ng");
    private static final String FLATTENED = "localhost/ramet-flattened:";

    private record Known(String id, List<String> names) {}

    /** Gives Buildah the stored images that the text may name, under their names, and takes back the names that have gone. */
    void offerThoseIn(String text) throws IOException {
        List<Known> known = known();
        Map<String, String> wanted = new HashMap<>();
        Matcher builtIn = Pattern.compile("builtin/[a-z0-9]+").matcher(text);
        while (builtIn.find()) {
            wanted.put(fullName(builtIn.group()), idOf(images.resolve(builtIn.group(), buildah.caller()), known));
        }
        Set<String> storedNames = new HashSet<>(wanted.keySet());
        for (Image image : images.list()) {
            for (ImageName name : image.names().stream()
                    .flatMap(one -> ImageName.parse(one).stream())
                    .filter(one -> one.digest().isEmpty())
                    .toList()) {
                storedNames.add(name.toString());
                if (!wanted.containsKey(name.toString())
                        && text.contains(name.repository().replaceFirst(".*/", ""))) {
                    wanted.put(name.toString(), idOf(image, known));
                }
            }
        }
        for (Known image : known) {
            boolean isOurs = image.names().stream().anyMatch(name -> name.startsWith(FLATTENED));
            for (String name : image.names()) {
                wanted.remove(name, image.id());
                if (isOurs && !name.startsWith(FLATTENED) && !storedNames.contains(name)) {
                    buildah.run("rmi", "--", name);
                }
            }
        }
        for (Map.Entry<String, String> name : wanted.entrySet()) {
            buildah.run("tag", "--", name.getValue(), name.getKey());
        }
    }

    /** Its id in Buildah's store, where it is put if need be. */
    String idOf(Image image) throws IOException {
        return idOf(image, known());
    }

    /** The image of Buildah's store with this id, which is loaded into Ramet's under these tags if need be. */
    Image fetch(String id, List<String> tags) throws IOException {
        Optional<Image> stored = images.list().stream()
                .filter(image -> Digests.hex(image.id()).equals(Digests.hex(id)))
                .findFirst();
        return stored.isPresent()
                ? stored.get()
                : images.load(unpack(id), tags, buildah.caller()).getFirst();
    }

    /** As a folder, with its layers uncompressed. */
    Path unpack(String id) throws IOException {
        Path folder = buildah.scratch().resolve("image-" + Digests.hex(id));
        buildah.run("push", "--quiet", "--disable-compression", "--", Digests.hex(id), "dir:" + folder);
        return folder;
    }

    private String idOf(Image image, List<Known> known) throws IOException {
        String mark = FLATTENED + Digests.hex(image.id());
        Optional<Known> found = known.stream()
                .filter(one ->
                        one.id().equals(Digests.hex(image.id())) || one.names().contains(mark))
                .findFirst();
        if (found.isPresent() && found.get().names().contains(mark)) {
            return found.get().id();
        }
        String id = found.isPresent() ? found.get().id() : flatten(image);
        buildah.run("tag", "--", id, mark);
        return id;
    }

    private String flatten(Image image) throws IOException {
        Path work = Files.createTempDirectory(buildah.scratch(), "flat");
        List<Path> layers = new ArrayList<>();
        for (Path tier : image.tiers()) {
            layers.add(work.resolve("layer-" + layers.size()));
            writeAsLayer(tier, layers.getLast());
        }
        ObjectNode configuration =
                (ObjectNode) Json.MAPPER.readTree(images.details(image).configuration());
        Path flat = FlatImage.write(work.resolve("image"), configuration, layers, "the layers of " + image.id());
        // Buildah names it by its path.
        String id = buildah.run("pull", "--quiet", "--", "dir:" + flat);
        Folders.delete(work);
        return id;
    }

    /** A tier's whiteout is a device, and a layer's an empty file with a special name. */
    private static void writeAsLayer(Path tier, Path layer) throws IOException {
        Path asStored = layer.resolveSibling("tier");
        try (Subprocess reader =
                Subprocess.start(SQFS2TAR.command(tier.toString()).redirectOutput(asStored.toFile()))) {
            reader.finish();
        }
        try (InputStream from = new BufferedInputStream(Files.newInputStream(asStored));
                OutputStream to = new BufferedOutputStream(Files.newOutputStream(layer))) {
            TarReader in = new TarReader(from);
            TarWriter out = new TarWriter(to);
            for (TarEntry entry = in.next(); entry != null; entry = in.next()) {
                if (entry.metadata().equals(Metadata.WHITEOUT)) {
                    out.add(entry.path().replaceFirst("[^/]+\\z", ".wh.$0"), Metadata.file(0, 0));
                } else {
                    out.add(entry.path(), entry.metadata(), in.content());
                }
            }
            out.finish();
        }
    }

    private List<Known> known() throws IOException {
        return Json.MAPPER
                .readTree(buildah.run("images", "--json", "--all"))
                .valueStream()
                .map(image -> new Known(
                        image.path("id").asText(),
                        image.path("names").valueStream().map(JsonNode::asText).toList()))
                .toList();
    }

    private static String fullName(String name) {
        return ImageName.parse(name).orElseThrow().toString();
    }
}
