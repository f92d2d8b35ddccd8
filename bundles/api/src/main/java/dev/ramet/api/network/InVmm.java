package dev.ramet.api.network;

import dev.ramet.api.hypervisor.UserNetworking;
import org.osgi.annotation.versioning.ConsumerType;

/** Marks a {@link NetworkMode} that leaves the network to a VMM that is {@link UserNetworking}. */
@ConsumerType
public interface InVmm {}
