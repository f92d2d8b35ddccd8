package dev.ramet.support;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;

/** The files that a bundle carries in its jar. */
public final class Resources {
    private Resources() {}

    /** A request may outlast its bundle's update, after which Felix finds none of the old jar's files. */
    public static byte[] read(Class<?> owner, String name) {
        try (InputStream file = owner.getResourceAsStream(name)) {
            if (file == null) {
                throw RametException.unavailable(
                        name + " is not in its bundle; if the bundle was replaced meanwhile, try again");
            }
            return file.readAllBytes();
        } catch (IOException e) {
            throw RametException.cannot("read " + name + " from its bundle", e);
        }
    }
}
