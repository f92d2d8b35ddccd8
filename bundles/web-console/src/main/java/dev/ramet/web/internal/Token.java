package dev.ramet.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The secret that every request for data must show. It is kept in the home, so that a scraper's copy stays good. The file is
 * read for each use, so a token that was deleted or replaced is dead at once, in every server.
 */
record Token(Path file) {
    private static final int BYTES = 24;

    static Token of(Home home) {
        Path file = home.state().resolve("web.token");
        try {
            if (!Files.exists(file)) {
                byte[] secret = new byte[BYTES];
                new SecureRandom().nextBytes(secret);
                Folders.replace(file, HexFormat.of().formatHex(secret).getBytes(UTF_8), true);
                Folders.makeReadOnly(file);
            }
        } catch (IOException e) {
            throw RametException.cannot("write the console's token", e);
        }
        return new Token(file);
    }

    String text() {
        String text = TextFiles.read(file, 1024).strip();
        if (!text.matches("[A-Za-z0-9_-]{32,}")) {
            throw new RametException(file + " is damaged; delete it to get a new token");
        }
        return text;
    }

    boolean is(@Nullable String shown) {
        try {
            return shown != null && MessageDigest.isEqual(shown.getBytes(UTF_8), text().getBytes(UTF_8));
        } catch (RametException e) {
            return false;
        }
    }
}
