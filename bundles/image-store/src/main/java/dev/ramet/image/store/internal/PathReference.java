package dev.ramet.image.store.internal;

import dev.ramet.api.RametException;
import dev.ramet.oci.ImageFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A reference to an image in a layout or an archive: {@code TRANSPORT:PATH[:TAG]}. */
record PathReference(
        Transport transport, Path path, @Nullable String tag) {
    enum Transport {
        LAYOUT("oci:", ImageFormat.OCI),
        OCI_ARCHIVE("oci-archive:", ImageFormat.OCI),
        DOCKER_ARCHIVE("docker-archive:", ImageFormat.DOCKER);

        final String prefix;
        final ImageFormat format;

        Transport(String prefix, ImageFormat format) {
            this.prefix = prefix;
            this.format = format;
        }
    }

    static Optional<PathReference> parse(String reference, Path directory) {
        return Stream.of(Transport.values())
                .filter(transport -> reference.startsWith(transport.prefix))
                .findFirst()
                .map(transport -> split(transport, reference.substring(transport.prefix.length()), directory));
    }

    /** Both a path and a tag may hold colons, so the path is the longest part that exists. */
    private static PathReference split(Transport transport, String text, Path directory) {
        if (text.isEmpty() || text.contains("\0")) {
            throw RametException.invalid("a path must follow " + transport.prefix);
        }
        int end = text.length();
        while (!Files.exists(directory.resolve(text.substring(0, end))) && text.lastIndexOf(':', end - 1) > 0) {
            end = text.lastIndexOf(':', end - 1);
        }
        String tag = end + 1 < text.length() ? text.substring(end + 1) : null;
        return new PathReference(transport, directory.resolve(text.substring(0, end)), tag);
    }

    /** What the image is stored as: this reference, with a path that means the same from any folder. */
    String name() throws IOException {
        return transport.prefix + path.toRealPath() + (tag == null ? "" : ":" + tag);
    }

    /** Changes whenever an archive does. Empty for a folder, whose own times say nothing of its files. */
    String stamp() throws IOException {
        return Files.isDirectory(path)
                ? ""
                : new TreeMap<>(Files.readAttributes(path, "unix:dev,ino,size,ctime")).toString();
    }
}
