package dev.ramet.api.volume;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A {@link VolumeDriver} that can put the content of shares into a snapshot, and serve a clone a private {@link ShareSite.View}
 * of it. A VM with a writable share of any other driver can be snapshotted only if that share is live.
 */
@ConsumerType
public interface ShareCapturing extends VolumeDriver {
    /** Starts the name of each file of a capture. They are plain files that never change, and are passed on by hard links. */
    String FILE_PREFIX = "captured-";

    /** A capture that has copied what it could while the guests ran. */
    interface Capture extends AutoCloseable {
        /**
         * While the VMs are paused: copies the rest, and runs {@code atThatMoment} before any share serves another request.
         *
         * @param orphans whether to take the open files that have no name, which only a guest with its memory can use
         */
        void complete(boolean orphans, Runnable atThatMoment) throws IOException;

        /** Once the VMs run again: leaves the capture's files in the target. */
        void finish() throws IOException;

        @Override
        void close();
    }

    /**
     * Begins to capture shares that this driver has opened, either all from the host or all from one view. Files that several of
     * them have in common stay one file.
     *
     * @param shares by the keys that their views will be asked for with
     * @param target a folder that may hold the files of an earlier capture, to be used for what has not changed, or deleted
     */
    Capture begin(Map<String, Share> shares, Path target) throws IOException;

    /** The same in one step, for the host's folders as they are now. */
    void capture(Map<String, Mount> mounts, Path target) throws IOException;

    /** Writes a capture afresh, without the bytes of files that had been deleted or overwritten by then. */
    void copy(Path from, Path to) throws IOException;
}
