package dev.ramet.egress.proxy.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Takes secrets out of what a server sends. Each of their bytes becomes a star, so lengths and the framing of binary formats hold.
 * Texts here are bytes, as ISO 8859-1 has them.
 */
final class Mask {
    /** So much of a secret's start may pass before the rest has come. A stream would otherwise stall whenever a message ended like one. */
    private static final int GRACE_BYTES = 3;

    private final Set<String> forms = new HashSet<>();

    /** The end of what came last, if a secret may begin there: as it came, and masked. */
    private String tail = "";

    private String maskedTail = "";
    private int sentOfTail;

    /** Adds a value as servers commonly repeat it: as it is, in a URL, in JSON, and within Base64. */
    void hide(String value) {
        byte[] bytes = value.getBytes(ISO_8859_1);
        String inJson = value.replace("\\", "\\\\").replace("\"", "\\\"");
        String inUrl = URLEncoder.encode(value, ISO_8859_1);
        forms.addAll(List.of(value, inJson, inJson.replace("/", "\\/"), inUrl, inUrl.replace("+", "%20")));
        for (int skipped = 0; skipped < 3; skipped++) {
            int end = bytes.length - (bytes.length - skipped) % 3;
            if (end - skipped >= 6) {
                forms.add(Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, skipped, end)));
            }
        }
    }

    void hideExactly(String text) {
        forms.add(text);
    }

    /** For a text that is whole. */
    String apply(String text) {
        return masked(text, new StringBuilder(text));
    }

    /**
     * For the next part of a stream. Bytes that may begin a secret are held back for the part after it.
     *
     * @param mayWait whether more is sure to follow without the guest doing anything
     */
    ByteBuffer next(ByteBuffer part, boolean isLast, boolean mayWait) {
        byte[] bytes = new byte[part.remaining()];
        part.get(bytes);
        String fresh = new String(bytes, ISO_8859_1);
        String text = tail + fresh;
        String masked = masked(text, new StringBuilder(maskedTail).append(fresh));
        int begun = 0;
        int held = 0;
        for (String form : isLast ? Set.<String>of() : forms) {
            int length = begunAtEnd(form, text);
            begun = Math.max(begun, length);
            held = mayWait || length > Math.min(GRACE_BYTES, form.length() / 4) ? Math.max(held, length) : held;
        }
        int end = Math.max(sentOfTail, text.length() - held);
        ByteBuffer out = ByteBuffer.wrap(masked.getBytes(ISO_8859_1), sentOfTail, end - sentOfTail);
        tail = text.substring(text.length() - begun);
        maskedTail = masked.substring(text.length() - begun);
        sentOfTail = end - (text.length() - begun);
        return out;
    }

    private String masked(String text, StringBuilder out) {
        for (String form : forms) {
            int done = 0;
            for (int at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) {
                for (done = Math.max(done, at); done < at + form.length(); done++) {
                    out.setCharAt(done, '*');
                }
            }
        }
        return out.toString();
    }

    /** The length of the longest end of the text that is a proper start of the form. */
    private static int begunAtEnd(String form, String text) {
        int length = Math.min(form.length() - 1, text.length());
        while (length > 0 && !text.regionMatches(text.length() - length, form, 0, length)) {
            length--;
        }
        return length;
    }
}
