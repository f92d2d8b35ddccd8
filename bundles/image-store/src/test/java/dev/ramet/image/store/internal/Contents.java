package dev.ramet.image.store.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.api.image.Image;
import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.HostTool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A stored image's files, as {@code sqfs2tar} reads them. */
final class Contents {
    final Map<String, Metadata> metadata = new TreeMap<>();

    /** A file's content, {@code ->TARGET} for a symbolic link, and {@code /MODE} for a folder. */
    final Map<String, String> summary = new TreeMap<>();

    /** For each name, the first name of the same file. */
    final Map<String, String> firstName = new TreeMap<>();

    Contents(Image image) throws IOException {
        for (Path tier : image.tiers()) {
            layOver(tier);
        }
    }

    /** As an overlay file system would. */
    private void layOver(Path tier) throws IOException {
        Process tar = new HostTool("sqfs2tar", "squashfs-tools-ng")
                .command(tier.toString())
                .start();
        TarReader reader =
                new TarReader(new ByteArrayInputStream(tar.getInputStream().readAllBytes()));
        assertEquals(0, tar.onExit().join().exitValue());
        for (TarEntry entry = reader.next(); entry != null; entry = reader.next()) {
            String path = String.join("/", TarEntry.components(entry.path()));
            Metadata found = entry.metadata();
            String first = found.type() == FileType.HARD_LINK ? found.linkTarget() : path;
            if (found.type() != FileType.FOLDER
                    || !summary.getOrDefault(path, "").startsWith("/")) {
                Stream.of(metadata, summary, firstName)
                        .forEach(names -> names.keySet().removeIf(name -> (name + "/").startsWith(path + "/")));
            }
            if (found.equals(Metadata.WHITEOUT)) {
                continue;
            }
            firstName.put(path, first);
            metadata.put(path, first.equals(path) ? found : metadata.get(first));
            summary.put(
                    path,
                    switch (found.type()) {
                        case HARD_LINK -> summary.get(first);
                        case SYMLINK -> "->" + found.linkTarget();
                        case FOLDER -> "/" + Integer.toOctalString(found.mode());
                        default -> new String(reader.content().readAllBytes(), ISO_8859_1);
                    });
        }
    }
}
