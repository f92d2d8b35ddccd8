package dev.ramet.support.http;

import dev.ramet.api.RametException;
import dev.ramet.support.RawText;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;

/** How the pages of Ramet's own API name a place in a list. */
public final class Cursors {
    private Cursors() {}

    /** A key by which the oldest comes first. */
    public static String byAge(Instant created, String id) {
        return "%012d%09d%s".formatted(created.getEpochSecond(), created.getNano(), id);
    }

    public static String of(String key) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(RawText.encode(key));
    }

    public static String keyOf(String cursor) {
        try {
            return RawText.decode(ByteBuffer.wrap(Base64.getUrlDecoder().decode(cursor)));
        } catch (IllegalArgumentException e) {
            throw new RametException(RametException.Kind.INVALID, "after must be the \"next\" of a page", e);
        }
    }
}
