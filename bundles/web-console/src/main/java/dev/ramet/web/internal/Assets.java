package dev.ramet.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Pattern;

/** The page and its scripts, from this bundle. */
final class Assets {
    private static final Pattern PUBLIC = Pattern.compile("/[a-z]+\\.(js|css)");

    private Assets() {}

    /** Scripts and styles hold no data, and a page cannot send a token for them. */
    static boolean isPublic(String path) {
        return PUBLIC.matcher(path).matches();
    }

    static Optional<Reply> find(String path) throws IOException {
        if (!path.equals("/") && !isPublic(path)) {
            return Optional.empty();
        }
        String type = path.equals("/") ? "text/html" : path.endsWith(".js") ? "text/javascript" : "text/css";
        try (InputStream file = Assets.class.getResourceAsStream("/site" + (path.equals("/") ? "/index.html" : path))) {
            return file == null
                    ? Optional.empty()
                    : Optional.of(new Reply(200, type, new String(file.readAllBytes(), UTF_8)));
        }
    }
}
