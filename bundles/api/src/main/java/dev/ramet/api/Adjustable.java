package dev.ramet.api;

import java.util.Map;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a hypervisor, storage, network mode or guest profile to take {@code --opt} for one VM and its clones. */
@ConsumerType
public interface Adjustable {
    /** The keys that it takes, in lower case. Ramet refuses any other. */
    Set<String> optionKeys();

    /**
     * Another instance of its own class, which works with these values. Called whenever such a VM needs the plug-in, so it
     * must be quick.
     *
     * @throws RametException if a value is wrong
     */
    Plugin adjusted(Map<String, String> options);
}
