package dev.ramet.core.internal.model;

import dev.ramet.api.RametException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Names and ids of VMs and snapshots. A valid name is also a safe file name. */
public final class Names {
    private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9_.-]{0,127}");
    private static final Pattern HOSTNAME = Pattern.compile("[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,63}");
    private static final int SHORT_ID_LENGTH = 12;
    private static final int MAX_STEM_LENGTH = 100;
    private static final SecureRandom RANDOM = new SecureRandom();

    private Names() {}

    public static boolean isValid(String name) {
        return NAME.matcher(name).matches();
    }

    public static String requireValid(String name) {
        if (!isValid(name)) {
            throw RametException.invalid(
                    "\"" + name
                            + "\" is not a valid name: use up to 128 letters, digits, '_', '.' and '-', starting with a letter or digit");
        }
        return name;
    }

    public static void requireValidHostname(String hostname) {
        if (!HOSTNAME.matcher(hostname).matches()) {
            throw RametException.invalid(
                    "\"" + hostname + "\" is not a valid host name: use up to 64 letters, digits, '_', '.' and '-'");
        }
    }

    /** It begins with a digit, so that the name of a VM that has gone, such as {@code db}, is no prefix of another's id. */
    public static String newId() {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        bytes[0] = (byte) RANDOM.nextInt(0xA0);
        return HexFormat.of().formatHex(bytes);
    }

    public static String shortId(String id) {
        return id.substring(0, SHORT_ID_LENGTH);
    }

    /** A name such as {@code postgres-3fa91c07}. */
    public static String generate(String stem, String id) {
        String clean = stem.replaceAll("[^a-zA-Z0-9_.-]", "-").replaceFirst("^[_.-]+", "");
        return (clean.isEmpty() ? "vm" : clean.substring(0, Math.min(clean.length(), MAX_STEM_LENGTH))) + "-"
                + id.substring(0, 8);
    }

    /** The last part of a reference, without its tag or digest. */
    public static String stemOf(String image) {
        String path =
                image.replaceFirst("^(oci|oci-archive|docker-archive):", "").replaceFirst("(?<!/)/++$", "");
        return path.substring(path.lastIndexOf('/') + 1).split("[:@]", -1)[0];
    }
}
