package dev.ramet.commands.internal.volume;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Progress;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarWriter;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a file or a tree of the host as tar members. Links within it are kept, not followed. */
final class Packer {
    private static final int LISTING_BYTES = 32768;
    private static final int MAX_PATH_BYTES = 4000;

    private record Inode(long device, long number) {}

    private final TarWriter tar;
    private final Progress progress;
    private final Map<Inode, String> firstNames = new HashMap<>();

    Packer(TarWriter tar, Progress progress) {
        this.tar = tar;
        this.progress = progress;
    }

    void pack(Path source, String top) throws IOException {
        try (OpenFile file = OpenFile.open(source, OpenFile.PATH)) {
            add(file, asBytes(top));
        }
    }

    private void add(OpenFile file, String path) throws IOException {
        try {
            FileStatus status = file.status();
            String first = status.links() > 1 && status.type() != FileStatus.FOLDER
                    ? firstNames.putIfAbsent(new Inode(status.device(), status.inode()), path)
                    : null;
            if (first != null) {
                tar.add(path, describe(FileType.FILE, status, "").asHardLinkTo(first));
                return;
            }
            switch (status.type()) {
                case FileStatus.FOLDER -> {
                    tar.add(path, describe(FileType.FOLDER, status, ""));
                    addEntries(file, path);
                }
                case FileStatus.REGULAR -> {
                    try (OpenFile readable = file.reopen(OpenFile.READ);
                            InputStream content = Files.newInputStream(readable.path())) {
                        tar.add(path, describe(FileType.FILE, status, ""), content);
                    }
                }
                case FileStatus.LINK ->
                    tar.add(path, describe(FileType.SYMLINK, status, new String(file.linkTarget(), ISO_8859_1)));
                case FileStatus.FIFO -> tar.add(path, describe(FileType.FIFO, status, ""));
                default -> {
                    firstNames.remove(new Inode(status.device(), status.inode()));
                    progress.notice("Leaving out " + TarEntry.printable(path) + ", a socket or device");
                }
            }
        } catch (SystemError e) {
            throw new IOException(TarEntry.printable(path) + ": " + e.getMessage(), e);
        }
    }

    private void addEntries(OpenFile folder, String path) throws IOException {
        if (path.length() > MAX_PATH_BYTES) {
            throw new SystemError(SystemError.ENAMETOOLONG);
        }
        try (OpenFile reader = folder.reopen(OpenFile.READ)) {
            for (List<OpenFile.Entry> entries = reader.entries(0, LISTING_BYTES);
                    !entries.isEmpty();
                    entries = reader.entries(entries.getLast().next(), LISTING_BYTES)) {
                for (OpenFile.Entry entry : entries) {
                    if (!entry.name().equals(".") && !entry.name().equals("..")) {
                        try (OpenFile child = folder.below(entry.name(), OpenFile.PATH, 0)) {
                            add(child, path + "/" + asBytes(entry.name()));
                        }
                    }
                }
            }
        }
    }

    private static Metadata describe(FileType type, FileStatus status, String target) {
        return new Metadata(
                type,
                status.mode() & 07777,
                0,
                0,
                Math.max(0, status.modified().seconds()),
                type == FileType.FILE ? status.size() : 0,
                target,
                0,
                0,
                Map.of());
    }

    /** A tar stream's names have one character for each byte. */
    private static String asBytes(String name) {
        return new String(RawText.encode(name), ISO_8859_1);
    }
}
