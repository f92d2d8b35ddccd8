package dev.ramet.core.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.support.Patience;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** A stopped VM's container, booted without its workload or its ports. Its record goes on saying that it is stopped. */
record Visit(VmCell shadow, Run run) implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Visit.class.getName());

    static Visit open(VmCell cell, Starter starter) {
        VmRecord vm = cell.record();

        if (vm.mayHaveSpare()) {
            // It gets a disk of its own now, which a cached boot would replace.
            VmFolder.dropMachine(cell);
            cell.intend(vm.blueprint().uncached());
        }
        if (cell.state().disk().layers().isEmpty()) {
            starter.steps().giveDisk(cell, starter.steps().hypervisor(cell));
        }
        VmCell shadow = VmCell.unstored(cell.folder(), cell.record().forVisit());
        OutputLog log = new OutputLog(cell.folder());
        try (Undo undo = new Undo()) {
            undo.add(() -> Keeper.release(cell.folder()));
            Run run = starter.start(shadow, log, null, Progress.SILENT);
            undo.keep();
            return new Visit(shadow, run);
        } finally {
            log.close();
        }
    }

    Agent agent() {
        return run.agent();
    }

    /** Puts what was written on the disks for good. */
    void flush() {
        agent().syncDisks();
        agent().freezeDisk();
        new StagedCopies(shadow).clear();
    }

    @Override
    public void close() {
        Uninterruptible.run(() -> {
            run.keeper().killAndWait();
            agent().link().closeWhenDrained(Patience.seconds(2));
            try {
                Keeper.release(shadow.folder());
            } catch (IOException e) {
                LOG.log(Level.WARNING, e);
            }
        });
    }
}
