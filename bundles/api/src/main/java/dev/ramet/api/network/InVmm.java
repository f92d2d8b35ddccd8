package dev.ramet.api.network;

import org.osgi.annotation.versioning.ConsumerType;

/** Marks a {@link NetworkMode} that leaves the network to a VMM that is {@code UserNetworking}. */
@ConsumerType
public interface InVmm {}
