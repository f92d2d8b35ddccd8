package dev.ramet.api.network;

import dev.ramet.api.Plugin;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** A plug-in that connects VMs, chosen by {@code --network}. */
@ConsumerType
public interface NetworkMode extends Plugin {
    /**
     * Describes a VM's connection. Called before each start, and takes nothing itself: all that it describes ends with
     * the VM. A clone keeps its source's {@link Nic#guest}, so that part must be the same every time.
     *
     * @param folder the VM's folder, for files that the helpers read
     * @param ports each with its host port chosen
     * @return empty for a VM with loopback only
     */
    Optional<Nic> plan(Path folder, List<PublishedPort> ports);
}
