package dev.ramet.api.hypervisor;

import dev.ramet.api.Caller;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to fetch its VMM. */
@ConsumerType
public interface Installable {
    /** Called by {@code ramet setup --hypervisor} when the hypervisor is not available. Leaves nothing if it fails. */
    void install(Caller caller);
}
