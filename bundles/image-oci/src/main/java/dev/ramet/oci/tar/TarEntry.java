package dev.ramet.oci.tar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** A member of a tar stream, with its path as the stream gives it. */
public record TarEntry(String path, Metadata metadata) {
    /** The path's components, with {@code .} and {@code ..} resolved as if the stream's top were the root. */
    public static List<String> components(String path) {
        List<String> components = new ArrayList<>();
        for (String name : path.split("/")) {
            if (name.equals("..")) {
                if (!components.isEmpty()) {
                    components.removeLast();
                }
            } else if (!name.isEmpty() && !name.equals(".")) {
                components.add(name);
            }
        }
        return components;
    }

    /** A path fit for a message: read as UTF-8, cut short, and with no control characters. */
    public static String printable(String path) {
        String shown = path.length() > 200 ? path.substring(0, 200) + "..." : path;
        return new String(shown.getBytes(ISO_8859_1), UTF_8).replaceAll("\\p{Cc}", "?");
    }
}
