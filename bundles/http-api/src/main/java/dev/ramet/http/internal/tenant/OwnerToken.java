package dev.ramet.http.internal.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;

/**
 * The owner's secret. It is kept as it is, so that {@code ramet serve} can print it again. The file is read for each use, so a
 * token that was deleted or replaced is dead at once.
 */
record OwnerToken(Path file) {
    /** Makes one if there is none. */
    synchronized String obtain() {
        try {
            if (!Files.exists(file)) {
                Folders.replace(
                        file, TokenStore.randomHex(TokenStore.SECRET_BYTES).getBytes(UTF_8), true);
                Folders.makeReadOnly(file);
            }
        } catch (IOException e) {
            throw RametException.cannot("write the owner's token", e);
        }
        return read();
    }

    boolean is(String shown) {
        try {
            return MessageDigest.isEqual(shown.getBytes(UTF_8), read().getBytes(UTF_8));
        } catch (RametException e) {
            return false;
        }
    }

    private String read() {
        String text = TextFiles.read(file, 1024).strip();
        if (!text.matches("[A-Za-z0-9_-]{32,}")) {
            throw new RametException(file + " is damaged; delete it to get a new token");
        }
        return text;
    }
}
