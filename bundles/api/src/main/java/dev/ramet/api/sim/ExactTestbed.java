package dev.ramet.api.sim;

import org.osgi.annotation.versioning.ProviderType;

/** The system of an exact run, which can have more faults than one of VMs. */
@ProviderType
public interface ExactTestbed extends Testbed {
    /** Every read and write of the disks that it alone has fails. Healing starts it again, which it needs to mount them afresh. */
    FaultFamily.Healing failDisks(String service);

    /** Those disks have no room. Healing starts it again if it has exited, which is no finding. */
    FaultFamily.Healing fillDisks(String service);

    /** Stops one of its threads in the middle of its work, while the others go on. */
    FaultFamily.Healing pauseThread(String service);
}
