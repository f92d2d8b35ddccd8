package dev.ramet.oci;

import dev.ramet.oci.tar.TarEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The files of a folder or of an archive, by relative path. No path leads outside. */
interface Members {
    Optional<Blob> find(String path) throws IOException;

    default Blob get(String path) throws IOException {
        return find(path).orElseThrow(() -> new IOException(Documents.quote(path) + " is missing from it"));
    }

    static String normalize(String path) {
        return String.join("/", TarEntry.components(path));
    }

    static Members ofFolder(Path folder) {
        return path -> {
            if (path.contains("\0")) {
                return Optional.empty();
            }
            Path file = folder.resolve(normalize(path));
            return Files.isRegularFile(file) ? Optional.of(Blob.whole(file)) : Optional.empty();
        };
    }
}
