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

    /**
     * In the order of their paths. A depth of 1 gives only what is in that directory itself. Links below it are not
     * followed, and a directory below it that the user may not read is listed without its content.
     */
    List<FileEntry> list(String path, int depth);

    /** Only a regular file can be read. Nothing is written if it is refused. A failure of the stream stops it. */
    void read(String path, OutputStream content) throws IOException;

    /**
     * Makes or replaces a regular file, and makes the directories above it. If the stream fails, the file stays as it was. A link is
     * followed, and a file keeps its mode and owner. It is replaced in one step, unless it is mounted, has several names or extended
     * attributes, or has a directory or an owner that the user cannot use; then it is written over once all content has come.
     */
    FileEntry write(String path, InputStream content) throws IOException;

    /** With those above it. Returns false if it was there. */
    boolean makeDirectory(String path);

    /** Makes the directories above the new path, and replaces a file that is there. From one mount to another it is refused. */
    FileEntry move(String from, String to);

    /** A directory goes with all that it holds. It stops, as {@code CONFLICT}, at a mount, whose content stays. */
    void remove(String path);

    /** Returns once the watch on that directory is in place. A recursive one takes in new directories too. */
    FileWatch watch(String path, boolean recursive);
}
