package dev.ramet.commands.internal.volume;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.Progress;
import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.oci.tar.TarWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Archives that only a hostile guest would send, in answer to a request for {@code wanted}. */
class UnpackerTest {
    private static final Metadata FOLDER = Metadata.folder(0755);
    private static final Metadata FILE = Metadata.file(0644, 0);

    @TempDir
    Path top;

    @Test
    void membersLandUnderTheNameThatWasAskedFor() throws IOException {
        unpack(List.of(
                new TarEntry(".bashrc", FOLDER),
                new TarEntry("x/../../up", FILE),
                new TarEntry("/absolute", FILE),
                new TarEntry("../far", FILE)));
        assertEquals(
                List.of("", "into", "into/wanted", "into/wanted/absolute", "into/wanted/far", "into/wanted/up"),
                tree());
    }

    @Test
    void noLinkIsWrittenOrLinkedThrough() throws IOException {
        Path secret = Files.writeString(top.resolve("secret"), "kept");
        TarEntry root = new TarEntry("wanted", FOLDER);
        TarEntry link = new TarEntry("wanted/link", Metadata.symlink(top.toString()));
        for (TarEntry last : List.of(
                new TarEntry("wanted/link/secret", FILE),
                new TarEntry("wanted/link", Metadata.folder(0777)),
                new TarEntry("wanted/second", FILE.asHardLinkTo("wanted/link/secret")),
                new TarEntry("wanted/second", FILE.asHardLinkTo("../../secret")))) {
            assertThrows(IOException.class, () -> unpack(List.of(root, link, last)), last::toString);
        }
        unpack(List.of(
                root,
                new TarEntry("wanted/link", Metadata.symlink(secret.toString())),
                new TarEntry("wanted/link", FILE)));
        assertEquals("kept", Files.readString(secret));
        assertEquals(List.of("", "into", "into/wanted", "into/wanted/link", "secret"), tree());
    }

    @Test
    void nothingIsSetuidOrADevice() throws IOException {
        unpack(List.of(
                new TarEntry("wanted", FOLDER),
                new TarEntry("wanted/program", Metadata.file(06755, 0)),
                new TarEntry(
                        "wanted/disk", new Metadata(FileType.BLOCK_DEVICE, 0666, 0, 0, 0, 0, "", 8, 0, Map.of()))));
        assertEquals(0100755, Files.getAttribute(top.resolve("into/wanted/program"), "unix:mode"));
        assertEquals(List.of("", "into", "into/wanted", "into/wanted/program"), tree());
    }

    private void unpack(List<TarEntry> members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        TarWriter tar = new TarWriter(bytes);
        for (TarEntry member : members) {
            tar.add(member.path(), member.metadata());
        }
        tar.finish();
        new Unpacker(Files.createDirectories(top.resolve("into")), false, "wanted", Progress.SILENT)
                .unpack(new TarReader(new ByteArrayInputStream(bytes.toByteArray())));
    }

    private List<String> tree() throws IOException {
        try (Stream<Path> files = Files.walk(top)) {
            return files.map(file -> top.relativize(file).toString()).sorted().toList();
        }
    }
}
