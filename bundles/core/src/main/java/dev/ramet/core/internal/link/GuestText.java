package dev.ramet.core.internal.link;

import dev.ramet.support.RawText;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;

/** Words from a guest that end up in Ramet's own messages. */
public final class GuestText {
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private GuestText() {}

    /** Drops the characters with which a guest could drive the user's terminal. */
    public static String tame(String text) {
        return CONTROLS.matcher(text).replaceAll("");
    }

    static String read(ByteBuffer payload) {
        return tame(RawText.readTerminated(payload));
    }
}
