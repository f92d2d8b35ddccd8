package dev.ramet.core.internal.launch;

import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** A stopped VM's container, booted without its workload or its ports. Its record goes on saying that it is stopped. */
public record MaintenanceBoot(VmCell shadow, Run run) implements AutoCloseable {
    private static final Logger LOG = System.getLogger(MaintenanceBoot.class.getName());

    public Agent agent() {
        return run.agent();
    }

    /** Puts what was written on the disks for good. */
    public void flush() {
        agent().syncDisks();
        agent().freezeDisk();
        new StagedCopies(shadow).clear();
    }

    @Override
    public void close() {
        Uninterruptible.run(() -> {
            run.keeper().killAndWait();
            agent().link().closeWhenDrained(Timeouts.seconds(2));
            try {
                Keeper.release(shadow.folder());
            } catch (IOException e) {
                LOG.log(Level.WARNING, e);
            }
        });
    }
}
