package dev.ramet.api;

import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a hypervisor or a guest profile to serve guests of another architecture than the host's. */
@ConsumerType
public interface CrossArchitecture {
    /** Another instance of its own class, for such guests. Called whenever one of them needs the plug-in, so it must be quick. */
    Plugin forGuestsOf(Architecture architecture);
}
