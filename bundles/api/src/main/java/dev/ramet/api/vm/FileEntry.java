package dev.ramet.api.vm;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A file of a container.
 *
 * @param path absolute
 * @param mode its permission bits
 * @param owner a name, or else a number
 * @param target what a symbolic link says
 */
public record FileEntry(
        String path,
        Type type,
        long size,
        int mode,
        String owner,
        String group,
        Instant modified,
        @Nullable String target) {
    /** What it is. */
    public enum Type {
        FILE,
        DIRECTORY,
        SYMLINK,
        OTHER
    }
}
