package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Architecture;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an image was built for. What it leaves unsaid is empty, and fits any host. */
record Platform(String os, String architecture, String variant) {
    /** An image is not for the architecture that was asked for. */
    static final class Mismatch extends IOException {
        private Mismatch(String message) {
            super(message);
        }
    }

    /** Reads a descriptor's {@code platform}, or a configuration, which has the same keys. */
    static Platform of(JsonNode node) {
        return new Platform(
                Documents.text(node, "os"), Documents.text(node, "architecture"), Documents.text(node, "variant"));
    }

    boolean fits(Architecture wanted) {
        return (os.isEmpty() || os.equals("linux"))
                && (architecture.isEmpty() || Architecture.named(architecture).equals(Optional.of(wanted)));
    }

    static Mismatch mismatch(List<Platform> offered, Architecture wanted) {
        String list = offered.stream()
                .map(platform -> Documents.quote(platform.os + "/" + platform.architecture))
                .distinct()
                .limit(20)
                .collect(Collectors.joining(", "));
        String otherWay = Stream.of(Architecture.values())
                .filter(other -> offered.stream().anyMatch(platform -> platform.fits(other)))
                .map(other -> ", or give --platform " + other.platform()
                        + (other == Architecture.HOST ? "" : " to emulate it"))
                .collect(Collectors.joining());
        return new Mismatch("it is built for %s; use an image for %s%s".formatted(list, wanted.platform(), otherWay));
    }
}
