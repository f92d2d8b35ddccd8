package dev.ramet.api.vm;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The files of a running container, as one of its users has them. The image needs no tools for this. A relative path starts at the
 * workload's working directory. A refusal is a {@link dev.ramet.api.RametException} of the fitting kind.
 */
@ProviderType
public interface ContainerFiles {
    /** The most entries that a listing may have. A longer one is refused as {@code EXHAUSTED}. */
    int MAX_ENTRIES = 100_000;

    /** A symbolic link is described itself, unless the path ends with a slash. */
    FileEntry stat(String path);

    /** In the order of their paths. A depth of 1 gives only what is in that directory itself. */
    List<FileEntry> list(String path, int depth);

    /** Nothing is written if it is refused. A failure of the stream stops it. */
    void read(String path, OutputStream content) throws IOException;

    /** Makes or replaces a file, and makes the directories above it. If the stream fails, the file stays as it was. */
    FileEntry write(String path, InputStream content) throws IOException;

    /** With those above it. Returns false if it was there. */
    boolean makeDirectory(String path);

    FileEntry move(String from, String to);

    /** A directory goes with all that it holds. */
    void remove(String path);

    /** Returns once the watch on that directory is in place. A recursive one takes in new directories too. */
    FileWatch watch(String path, boolean recursive);
}
