package dev.ramet.api.volume;

import java.io.IOException;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** One folder that is being served to one VM. */
@ConsumerType
public interface Share extends AutoCloseable {
    /**
     * The arguments of the guest's {@code mount}.
     *
     * @param type empty for FUSE over the {@link ShareLink}
     */
    record InGuest(String type, String source, String options, boolean isFile) {}

    InGuest inGuest();

    /** Whether it is certain that, since the share was opened, no one else has changed anything that the guest could have read. */
    default boolean isChangedOnlyByGuest() {
        return false;
    }

    /** While the VM is paused: writes the plain files with which a clone's site will start. They get short names. */
    void save(Path target) throws IOException;

    /** Stops serving. The VM may run on, and wait for the share to be opened again. */
    @Override
    void close();
}
