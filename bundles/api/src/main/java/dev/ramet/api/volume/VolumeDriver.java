package dev.ramet.api.volume;

import dev.ramet.api.Plugin;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A plug-in that shares host folders with guests. A share is opened again whenever the daemon or the bundle has been
 * replaced, and in each clone, so all that it must remember goes into its site's folder.
 */
@ConsumerType
public interface VolumeDriver extends Plugin {
    /** Refuses, before a VM is made, what it cannot share. The source exists, and its path has no links. */
    void check(Mount mount);

    Share open(ShareSite site);
}
