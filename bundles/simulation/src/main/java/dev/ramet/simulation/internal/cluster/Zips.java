package dev.ramet.simulation.internal.cluster;

import dev.ramet.support.BoundedCopy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Plain files in one archive. */
final class Zips {
    static final int MAX_FILES = 10_000;

    private Zips() {}

    /** The files are given by their names in it. */
    static Path write(Map<String, Path> files, Path archive) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
            for (Map.Entry<String, Path> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                Files.copy(file.getValue(), zip);
            }
        }
        return archive;
    }

    /** Whoever can write to the registry has chosen its names and sizes. */
    static void extract(Path archive, Path folder, long maxBytes) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            if (zip.size() > MAX_FILES + 1) {
                throw new IOException("it has over " + MAX_FILES + " files");
            }
            long left = maxBytes;
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path file = below(folder, entry.getName());
                Files.createDirectories(file.resolve("..").normalize());
                try (InputStream in = zip.getInputStream(entry)) {
                    left -= BoundedCopy.toFile(
                            in, file, left, () -> new IOException("it unpacks to over " + (maxBytes >> 20) + " MiB"));
                }
            }
        }
    }

    static Path below(Path folder, String name) throws IOException {
        Path file = name.contains("\0") ? folder : folder.resolve(name).normalize();
        if (!file.startsWith(folder) || file.equals(folder)) {
            throw new IOException("it names a file outside its folder");
        }
        return file;
    }
}
