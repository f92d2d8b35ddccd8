package dev.ramet.image.store.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.image.Image;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FormatsTest extends StoreFixture {
    private static final Map<String, String> MADE_BY_UMOCI = Map.of("etc", "/755", "etc/new", "new\n");

    private void makeWithUmoci() {
        shell("""
                umask 022; umoci init --layout made; umoci new --image made:v1
                umoci unpack --rootless --image made:v1 b; mkdir b/rootfs/etc; echo old > b/rootfs/etc/old
                umoci repack --refresh-bundle --image made:v1 b; rm b/rootfs/etc/old; echo new > b/rootfs/etc/new
                umoci repack --image made:v1 b; umoci config --image made:v1 --config.cmd hello""");
    }

    @Test
    void readsOneImageInEveryPackaging() throws IOException {
        makeWithUmoci();
        shell("""
                skopeo copy -q --dest-compress-format zstd oci:made:v1 oci:zstd:v1
                skopeo copy -q oci:made:v1 oci-archive:oci.tar:example.test/app:1
                skopeo copy -q oci:made:v1 docker-archive:docker.tar:app:1
                gzip -k docker.tar; zstd -q oci.tar; xz -k oci.tar; bzip2 -k docker.tar""");
        for (String reference : List.of(
                "oci:made",
                "oci:made:v1",
                "oci:zstd",
                "oci-archive:oci.tar",
                "oci-archive:oci.tar.zst:example.test/app:1",
                "oci-archive:oci.tar.xz",
                "docker-archive:docker.tar",
                "docker-archive:docker.tar.gz:app:1",
                "docker-archive:docker.tar.bz2")) {
            Image image = store.resolve(reference, caller);
            assertEquals(MADE_BY_UMOCI, new Contents(image).summary, reference);
            assertEquals(List.of("hello"), image.config().command());
            assertEquals(List.of(reference.replaceFirst(":", ":" + folder.toRealPath() + "/")), image.names());
            store.remove(image.id());
        }
        assertEquals(
                List.of("example.test/app:1"),
                store.load(Path.of("oci.tar"), caller).getFirst().names());
        Image loaded = store.load(Path.of("docker.tar.gz"), caller).getFirst();
        assertTrue(loaded.names().contains("docker.io/library/app:1"));
        assertEquals(loaded, store.resolve("app:1", caller));
    }

    @Test
    void asksWhichOfSeveralTags() throws IOException {
        makeWithUmoci();
        shell("umoci config --image made:v1 --tag v2 --config.cmd second");
        assertRefused("oci:made", "one of 'v1', 'v2'");
        assertRefused("oci:made:v3", "no tag 'v3'");
        assertEquals(
                List.of("second"), store.resolve("oci:made:v2", caller).config().command());
        assertEquals(2, store.load(Path.of("made"), caller).size());
    }

    @Test
    void readsDockersLinkedLayersAndItsNewerArchives() throws IOException {
        byte[] layer = new TestLayer().file("a", "a").bytes();
        String config = new String(configuration(List.of(layer, layer)), ISO_8859_1);
        String manifest = "[{\"Config\": \"%s\", \"RepoTags\": [\"app:1\"], \"Layers\": [\"%s\", \"%s\"]}]";
        String layerBlob = "blobs/sha256/" + Digests.hex(Digests.of(layer));
        String configBlob = "blobs/sha256/" + Digests.hex(Digests.of(config.getBytes(ISO_8859_1)));
        TestLayer older = new TestLayer()
                .symlink("2/layer.tar", "../1/layer.tar")
                .file("1/layer.tar", new String(layer, ISO_8859_1))
                .file("c.json", config)
                .file("manifest.json", manifest.formatted("c.json", "1/layer.tar", "2/layer.tar"));
        TestLayer newer = new TestLayer()
                .file(layerBlob, new String(layer, ISO_8859_1))
                .file(configBlob, config)
                .file("index.json", "{\"manifests\": null}")
                .file("manifest.json", manifest.formatted(configBlob, layerBlob, layerBlob));
        for (TestLayer archive : List.of(older, newer)) {
            Files.write(folder.resolve("saved.tar"), archive.bytes());
            assertEquals(
                    Map.of("a", "a"),
                    new Contents(store.load(Path.of("saved.tar"), caller).getFirst()).summary);
            store.remove("app:1");
        }
    }

    @Test
    void picksThisHostsImageFromAnIndex() throws IOException {
        LayoutWriter layout = new LayoutWriter(folder.resolve("multi"));
        List<ObjectNode> entries = new ArrayList<>();
        for (String platform :
                List.of("linux/s390x/", "unknown/unknown/", "windows/amd64/", "linux/amd64/v3", "linux/amd64/")) {
            List<byte[]> layers =
                    List.of(new TestLayer().file("platform", platform).bytes());
            String[] parts = platform.split("/", 3);
            entries.add(layout.addImage(configuration(layers), layers));
            entries.getLast()
                    .putObject("platform")
                    .put("os", parts[0])
                    .put("architecture", parts[1])
                    .put("variant", parts[2]);
        }
        layout.finish(entries.subList(0, 3));
        assertRefused("oci:multi", "built for 'linux/s390x'");

        ObjectNode nested = layout.addIndex(entries);
        ObjectNode tooDeep = nested;
        for (int depth = 0; depth < 8; depth++) {
            tooDeep = layout.addIndex(List.of(tooDeep));
        }
        layout.finish(List.of(tooDeep));
        assertRefused("oci:multi", "nested more than 8 deep");

        layout.finish(List.of(layout.addIndex(List.of(nested))));
        assertEquals(Map.of("platform", "linux/amd64/"), new Contents(store.resolve("oci:multi", caller)).summary);
    }

    @Test
    void refusesAnyDamagedBlob() throws IOException {
        makeWithUmoci();
        shell("umoci gc --layout made; skopeo copy -q --dest-compress-format zstd oci:made:v1 oci:zstd:v1");
        for (String layout : List.of("made", "zstd")) {
            for (Path blob : Folders.list(folder.resolve(layout + "/blobs/sha256"))) {
                byte[] good = Files.readAllBytes(blob);
                for (int at : List.of(0, 4, good.length / 2, good.length - 1)) {
                    byte[] bad = good.clone();
                    bad[at] ^= 1;
                    Files.write(blob, bad);
                    assertRefused("oci:" + layout, "not sha256:" + blob.getFileName());
                }
                Files.write(blob, Arrays.copyOf(good, good.length - 1));
                assertRefused("oci:" + layout, "is corrupt");
                Files.write(blob, good);
            }
        }
    }

    @Test
    void refusesALayerThatTheConfigurationDoesNotName() throws IOException {
        List<byte[]> named = List.of(new TestLayer().file("a", "a").bytes());
        assertRefused(
                layout(
                        configuration(named),
                        List.of(new TestLayer().file("a", "b").bytes())),
                "its content has the digest");
        assertRefused(layout(configuration(named), List.of()), "lists 0 layers and its configuration 1");
    }

    @Test
    void refusesWhatIsNoImage() throws IOException {
        shell("mkdir empty big odd; truncate -s 5M big/index.json; seq 1000 > text; mkfifo pipe");
        Files.writeString(
                folder.resolve("odd/index.json"), "{\"manifests\": [{\"digest\": \"sha256:../x\", \"size\": 1}]}");
        assertRefused("oci:missing:tag", "missing does not exist");
        assertRefused("oci:", "a path must follow");
        assertRefused("oci:empty", "no index.json");
        assertRefused("oci:big", "larger than 4 MiB");
        assertRefused("oci:odd", "is not a SHA-256");
        assertRefused("oci-archive:text", "not a tar stream");
        assertRefused("docker-archive:pipe", "not a file or a folder");
        assertRefused("--help", "no image source accepts");
    }
}
