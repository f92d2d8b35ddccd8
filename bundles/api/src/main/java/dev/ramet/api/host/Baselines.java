package dev.ramet.api.host;

import java.time.Duration;
import org.osgi.annotation.versioning.ProviderType;

/** What benchmarks need from beneath the API. */
@ProviderType
public interface Baselines {
    /** The time that the snapshot's VMM alone takes to start, load it and carry one echo from the agent. */
    Duration bareRestore(String snapshot);

    /** Makes a system snapshot like this one but with its memory overwritten, whose clones cannot work. */
    void copyWithCorruptMemory(String snapshot, String tag);
}
