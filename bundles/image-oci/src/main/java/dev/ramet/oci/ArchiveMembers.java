package dev.ramet.oci;

import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The members of an uncompressed tar file, read where they lie. */
final class ArchiveMembers implements Members {
    private static final int MAX_MEMBERS = 100_000;
    private static final int MAX_PATH_BYTES = 512;
    private static final int MAX_LINKS = 8;

    private final Map<String, Blob> files = new HashMap<>();
    private final Map<String, String> links = new HashMap<>();

    ArchiveMembers(Path archive) throws IOException {
        try (FileChannel channel = FileChannel.open(archive)) {
            TarReader reader = new TarReader(Channels.newInputStream(channel));
            for (TarEntry entry = reader.next(); entry != null; entry = reader.next()) {
                Metadata metadata = entry.metadata();
                if (files.size() + links.size() == MAX_MEMBERS) {
                    throw new IOException("it has more than " + MAX_MEMBERS + " files");
                }
                // No file of an image has so long a name.
                if (Math.max(entry.path().length(), metadata.linkTarget().length()) > MAX_PATH_BYTES) {
                    continue;
                }
                String path = Members.normalize(entry.path());
                switch (metadata.type()) {
                    case FILE -> files.put(path, new Blob(archive, channel.position(), metadata.size()));
                    // Docker stores a repeated layer as a link to the first.
                    case SYMLINK -> links.put(path, Members.normalize(path + "/../" + metadata.linkTarget()));
                    case HARD_LINK -> links.put(path, Members.normalize(metadata.linkTarget()));
                    default -> {}
                }
            }
        }
    }

    @Override
    public Optional<Blob> find(String path) {
        String name = Members.normalize(path);
        for (int followed = 0; followed < MAX_LINKS; followed++) {
            name = links.getOrDefault(name, name);
        }
        return Optional.ofNullable(files.get(name));
    }
}
