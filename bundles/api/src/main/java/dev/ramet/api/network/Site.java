package dev.ramet.api.network;

import dev.ramet.api.process.Program;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** One start of one VM, as its network mode sees it. */
@ProviderType
public interface Site {
    /** Ten hexadecimal digits of the VM's id, to name things on the host by. */
    String tag();

    /** The VM's folder, in which helpers run. */
    Path folder();

    NetworkSpec spec();

    /** Each with its host address and port chosen. */
    List<PublishedPort> ports();

    /** Those of the VM's interfaces, which the uplink must avoid. */
    List<Subnet> subnets();

    /** Takes a name, such as an address, unless a VM of any home in this network namespace has it. Needs root. */
    boolean lease(String name);

    /**
     * Has a program run once the VM has ended, even if this bundle or the daemon is gone by then, and before its leases
     * are dropped. It may run twice, or with nothing to undo, and may fail then.
     */
    void undoWith(Program program);
}
