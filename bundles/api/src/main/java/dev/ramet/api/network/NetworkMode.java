package dev.ramet.api.network;

import dev.ramet.api.Plugin;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A plug-in that connects VMs, chosen by {@code --network}. As it stands it gives them loopback only; one that does more
 * is also {@link Uplinking} or {@link InVmm}.
 */
@ConsumerType
public interface NetworkMode extends Plugin {
    /** The mode that takes its place on a host where it cannot work. */
    default Optional<String> fallback() {
        return Optional.empty();
    }
}
