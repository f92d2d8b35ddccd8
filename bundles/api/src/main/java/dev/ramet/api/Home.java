package dev.ramet.api;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** The folders of this daemon. The service appears once the settings are in force. */
@ProviderType
public interface Home {
    /** {@code RAMET_HOME}: only this daemon writes here. It is one file system, so hard links work within it. */
    Path state();

    /** {@code RAMET_CACHE}: rebuildable assets, which other daemons may be reading and writing too. */
    Path cache();

    /** The installation's folder of native programs: the agent, the keeper and the preloaded libraries. */
    Path libexec();
}
