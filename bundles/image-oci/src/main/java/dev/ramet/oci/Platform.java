package dev.ramet.oci;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.support.Architecture;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;

/** What an image was built for. What it leaves unsaid is empty, and fits any host. */
record Platform(String os, String architecture, String variant) {
    static final String HOST = "linux/" + Architecture.OCI;

    /** Reads a descriptor's {@code platform}, or a configuration, which has the same keys. */
    static Platform of(JsonNode node) {
        return new Platform(
                Documents.text(node, "os"), Documents.text(node, "architecture"), Documents.text(node, "variant"));
    }

    boolean fitsHost() {
        return (os.isEmpty() || os.equals("linux"))
                && (architecture.isEmpty()
                        || architecture.equals(Architecture.OCI)
                        || architecture.equals(Architecture.MACHINE));
    }

    static IOException mismatch(List<Platform> offered) {
        String list = offered.stream()
                .map(platform -> Documents.quote(platform.os + "/" + platform.architecture))
                .distinct()
                .limit(20)
                .collect(Collectors.joining(", "));
        return new IOException("it is built for %s; use an image for %s".formatted(list, HOST));
    }
}
