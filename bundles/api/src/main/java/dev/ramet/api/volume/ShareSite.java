package dev.ramet.api.volume;

import dev.ramet.api.process.Program;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** What Ramet lends a {@link VolumeDriver} for one share. */
@ProviderType
public interface ShareSite {
    Mount mount();

    /** Its place among the VM's mounts, from 0 to 31; the same in every clone. */
    int number();

    /** The share's own folder: empty at a boot, and deleted when the VM ends. A clone's files must not be changed in place. */
    Path folder();

    ShareLink link();

    /** Has Ramet run this once the VM has ended, also after a crash. Call it before taking what it gives back. */
    void undoWith(Program program);
}
