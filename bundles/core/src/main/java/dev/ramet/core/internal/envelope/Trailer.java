package dev.ramet.core.internal.envelope;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The end of a signed archive. Its size is fixed, so that finding the signature needs nothing of what is signed. */
record Trailer(String text) {
    static final int BYTES = 16_384;

    private static final int VERSION = 1;
    private static final String BEGIN = "-----BEGIN SSH SIGNATURE-----\n";
    private static final String END = "-----END SSH SIGNATURE-----\n";
    private static final String PADDED_END = END + "\n".repeat(64);
    private static final String MARK = "RAMETSIGNED ";
    private static final Pattern LAST_LINE = Pattern.compile("\n" + MARK + "([0-9]{1,9})\n\\z");

    /** Stricter than ssh-keygen, which would pass over an altered space, a version of 0, or anything after the last dash. */
    private static final Pattern WHOLE =
            Pattern.compile("(" + BEGIN + "U1NIU0lHAAAAAQ[A-Za-z0-9+/=\n]+\n" + END + ")\n*" + MARK + VERSION + "\n");

    static Trailer around(String signature) throws IOException {
        String last = "\n" + MARK + VERSION + "\n";
        int padding = BYTES - signature.length() - last.length();
        if (padding < 0) {
            throw new IOException("the signature is over the limit of 16 KiB");
        }
        return new Trailer(signature + "\n".repeat(padding) + last);
    }

    /** Either of two marks counts, so that a trailer that is altered or cut short is refused, and not taken for part of the archive. */
    static Optional<Trailer> of(Path file) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            if (in.length() < BYTES) {
                return Optional.empty();
            }
            byte[] end = new byte[BYTES];
            in.seek(in.length() - BYTES);
            in.readFully(end);
            String text = new String(end, ISO_8859_1);
            return text.contains(PADDED_END) || LAST_LINE.matcher(text).find()
                    ? Optional.of(new Trailer(text))
                    : Optional.empty();
        }
    }

    /** Leaves what was signed. */
    static void cutOff(Path file) throws IOException {
        try (RandomAccessFile signed = new RandomAccessFile(file.toFile(), "rw")) {
            signed.setLength(signed.length() - BYTES);
        }
    }

    byte[] bytes() {
        return text.getBytes(ISO_8859_1);
    }

    /** As ssh-keygen wrote it. */
    byte[] signature() throws IOException {
        Matcher last = LAST_LINE.matcher(text);
        if (last.find() && Integer.parseInt(last.group(1)) > VERSION) {
            throw new IOException("its signature has format %s, but this Ramet reads up to %d; upgrade Ramet"
                    .formatted(last.group(1), VERSION));
        }
        Matcher whole = WHOLE.matcher(text);
        if (!whole.matches()) {
            throw new IOException("it is truncated or altered: its signature is malformed");
        }
        return whole.group(1).getBytes(ISO_8859_1);
    }
}
