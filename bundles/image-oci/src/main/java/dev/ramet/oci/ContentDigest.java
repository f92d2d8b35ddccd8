package dev.ramet.oci;

import dev.ramet.support.Digests;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** A well-formed digest, and so one that is safe in a path or on a command line. */
public record ContentDigest(String algorithm, String hex) {
    private static final Pattern FORM = Pattern.compile("sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}");

    public static Optional<ContentDigest> tryParse(String text) {
        return FORM.matcher(text).matches()
                ? Optional.of(new ContentDigest(text.substring(0, text.indexOf(':')), Digests.hex(text)))
                : Optional.empty();
    }

    public static ContentDigest parse(String text) throws IOException {
        return tryParse(text)
                .orElseThrow(() -> new IOException(Documents.quote(text) + " is not a SHA-256 or SHA-512 digest"));
    }

    public MessageDigest newHash() {
        try {
            return MessageDigest.getInstance(algorithm.replace("sha", "SHA-"));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has " + algorithm, e);
        }
    }

    /** Fails unless the hash, which this finishes, came to this digest. */
    public void verify(String what, MessageDigest hash) throws IOException {
        String found = HexFormat.of().formatHex(hash.digest());
        if (!found.equals(hex)) {
            throw new IOException("%s has the digest %s:%s, not %s".formatted(what, algorithm, found, this));
        }
    }

    public void verify(String what, byte[] content) throws IOException {
        MessageDigest hash = newHash();
        hash.update(content);
        verify(what, hash);
    }

    @Override
    public String toString() {
        return algorithm + ":" + hex;
    }
}
