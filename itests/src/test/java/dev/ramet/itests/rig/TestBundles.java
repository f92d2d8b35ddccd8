package dev.ramet.itests.rig;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.osgi.framework.Constants;

/** Packs bundles by hand, broken ones too. */
public final class TestBundles {
    private TestBundles() {}

    /** The headers of a bundle of this name, with further names and values in turn. */
    public static Map<String, String> named(String name, String... more) {
        Map<String, String> headers =
                new HashMap<>(Map.of(Constants.BUNDLE_MANIFESTVERSION, "2", Constants.BUNDLE_SYMBOLICNAME, name));
        for (int index = 0; index < more.length; index += 2) {
            headers.put(more[index], more[index + 1]);
        }
        return headers;
    }

    public static Path write(Path jar, Map<String, String> headers, Class<?>... classes) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        headers.forEach(manifest.getMainAttributes()::putValue);
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            for (Class<?> type : classes) {
                String entry = type.getName().replace('.', '/') + ".class";
                try (InputStream code = type.getResourceAsStream("/" + entry)) {
                    out.putNextEntry(new JarEntry(entry));
                    code.transferTo(out);
                }
            }
        }
        return jar;
    }
}
