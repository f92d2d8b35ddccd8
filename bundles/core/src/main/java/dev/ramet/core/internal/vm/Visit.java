package dev.ramet.core.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.volume.Mount;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.support.Patience;
import dev.ramet.support.Turns;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;

/** A stopped VM's container, booted without its workload or its ports. Its record goes on saying that it is stopped. */
record Visit(VmCell shadow, Run run) implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Visit.class.getName());

    /** Readers that start together wait for the one that fills their volume. */
    private static final Turns FILLING = new Turns();

    /** The mounts are the VM's own, in the same order, but may differ in what is writable. */
    static Visit open(VmCell cell, Starter starter, List<Mount> mounts) {
        VmRecord vm = cell.record();

        if (vm.mayHaveSpare()) {
            // It gets a disk of its own now, which a cached boot would replace.
            VmFolder.dropMachine(cell);
            cell.intend(vm.blueprint().uncached());
        }
        if (cell.state().disk().layers().isEmpty()) {
            starter.steps().giveDisk(cell, starter.steps().hypervisor(cell));
        }
        VmCell shadow = VmCell.unstored(cell.folder(), cell.record().forVisit(mounts));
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

    /** A guest cannot fill a volume that it has read-only, so a visit that can write it comes before the VM's start. */
    static void fillReadOnlyVolumes(VmCell cell, Starter starter) {
        Mounts known = starter.steps().mounts;
        List<Mount> mounts = cell.record().blueprint().mounts();
        if (cell.record().origin() != null
                || mounts.stream().noneMatch(mount -> mount.kind() == Mount.Kind.VOLUME && mount.readOnly())
                || !cell.record().blueprint().hasWorkload()) {
            return;
        }
        FILLING.run(() -> {
            List<Mount> writable = mounts.stream()
                    .map(mount -> known.awaitsFilling(mount) ? mount.withReadOnly(false) : mount)
                    .toList();
            if (!writable.equals(mounts)) {
                try (Visit visit = open(cell, starter, writable)) {
                    visit.flush();
                }
            }
        });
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
