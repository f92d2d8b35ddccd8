package dev.ramet.oci;

import static dev.ramet.fuzz.Target.latin;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.Architecture;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.fuzz.Tars;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.Digests;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

public final class ImageTargets {
    private static final String CONFIGURATION = """
            {"os": "linux", "rootfs": {"diff_ids": ["%s"]}, "config": {"Entrypoint": ["a"], "Cmd": "b", "Env": ["A=b"], "User": "1",
             "Labels": {"a": "b"}, "ExposedPorts": {"80/tcp": {}}, "Volumes": {"/v": {}}, "StopSignal": "SIGINT",
             "Healthcheck": {"Test": ["CMD-SHELL", "true"], "Interval": 1000, "Retries": 3}}}""".formatted(digestOf(""));
    private static final String MANIFEST = """
            {"config": {"mediaType": "image", "digest": "%s", "size": %d}, "layers": [{"digest": "%s", "size": 0}]}""".formatted(digestOf(CONFIGURATION), CONFIGURATION.length(), digestOf(""));
    private static final String INDEX = """
            {"manifests": [{"digest": "%s", "size": %d, "platform": {"os": "linux", "architecture": "amd64", "variant": "v1"},
             "annotations": {"org.opencontainers.image.ref.name": "a:1"}}]}""".formatted(digestOf(MANIFEST), MANIFEST.length());

    private ImageTargets() {}

    public static List<Target> all() throws IOException {
        Map<String, String> layout = new HashMap<>(Map.of("index.json", INDEX));
        Stream.of(MANIFEST, CONFIGURATION, "")
                .forEach(blob -> layout.put("blobs/" + digestOf(blob).replace(':', '/'), blob));
        byte[] saved = Tars.of(Map.of(
                "manifest.json",
                "[{\"Config\": \"c\", \"RepoTags\": [\"a:1\"], \"Layers\": [\"l\"]}]",
                "c",
                CONFIGURATION,
                "l",
                ""));
        return Stream.of(
                        Target.ofBytes("tar", ImageTargets::readTar, Tars.ofEveryKind(), sparseTar()),
                        Target.ofText(
                                "image-names", ImageTargets::readName, "a.io:5000/b/c-d_e:1.0", "a@" + digestOf("")),
                        Target.ofBytes(
                                "image-manifests",
                                input -> Manifest.resolve(input, Architecture.AMD64, _ -> latin(MANIFEST)),
                                latin(INDEX),
                                latin(MANIFEST)),
                        Target.ofBytes("image-configurations", ImageTargets::readConfiguration, latin(CONFIGURATION)),
                        Target.ofBytes("image-archives", ImageTargets::readArchive, Tars.of(layout), saved))
                .map(target -> target.refusingWith(IOException.class))
                .toList();
    }

    private static String digestOf(String content) {
        return Digests.of(latin(content));
    }

    /** GNU's format 1.0, whose map comes before the content. */
    private static byte[] sparseTar() throws IOException {
        String records =
                "22 GNU.sparse.major=1\n22 GNU.sparse.minor=0\n21 GNU.sparse.name=c\n25 GNU.sparse.realsize=9\n";
        byte[] tar = Tars.of(Map.of("a", records, "b", "1\n4\n2\n" + "\0".repeat(506) + "xy"));
        tar[156] = 'x';
        return tar;
    }

    private static void readTar(byte[] input) throws IOException {
        TarReader tar = new TarReader(new ByteArrayInputStream(Tars.mended(input)));
        for (TarEntry entry = tar.next(); entry != null; entry = tar.next()) {
            assertEquals(Math.min(entry.metadata().size(), 4096), tar.content().readNBytes(4096).length);
        }
    }

    private static void readName(String text) throws IOException {
        ImageName name = ImageName.parse(text).orElseThrow(IOException::new);
        assertEquals(Optional.of(name), ImageName.parse(name.toString()));
    }

    private static void readConfiguration(byte[] input) throws IOException {
        Configuration configuration = new Configuration(input);
        configuration.settings();
        configuration.diffIds();
        configuration.require(configuration.architecture());
    }

    private static void readArchive(byte[] input) throws IOException {
        Path archive = Scratch.file(Tars.mended(input));
        ListedImage.pick(ImageFormat.OCI.list(archive, archive.getParent()), null)
                .openAny();
    }
}
