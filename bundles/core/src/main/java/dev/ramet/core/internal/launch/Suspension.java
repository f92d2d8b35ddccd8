package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.storage.Disk;
import dev.ramet.core.internal.model.VmRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A VM whose workload can be held still for a snapshot. */
public interface Suspension {
    /** What is done with a VM while it stands still. */
    interface Capture<T> {
        /** The disk's {@code moveOn} is null if the hypervisor cannot switch layers. */
        T take(VmRecord vm, MachineSpec machine, long pid, @Nullable Consumer<Disk> moveOn) throws IOException;
    }

    /**
     * A capture's result.
     *
     * @param pause for how long the workload stood still
     * @param aftermath why the VM is not as it was, if it is not
     */
    record Captured<T>(T result, Duration pause, @Nullable RametException aftermath) {}

    VmRecord record();

    Path folder();

    /** Holds the VM still, with its workload frozen and, if asked, its disk, and then leaves it as it was. */
    <T> Captured<T> whileSuspended(Hypervisor hypervisor, boolean freezeDisk, Capture<T> capture) throws IOException;
}
