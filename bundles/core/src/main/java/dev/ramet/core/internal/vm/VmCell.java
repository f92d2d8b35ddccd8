package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.support.Changes;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Holds a VM's record, keeps the file in step with it, and lets threads wait for it to change. */
final class VmCell {
    private static final Logger LOG = System.getLogger(VmCell.class.getName());

    private static final Duration SYNC_DELAY = Duration.ofSeconds(2);

    private final Path folder;
    private final Changes changes = new Changes(this);
    private volatile VmRecord record;
    private boolean stored = true;
    /** A record that a power cut would have spared is never replaced by one that it could damage. */
    private boolean onDisk;

    private BiConsumer<VmState, VmRecord> observer = (_, _) -> {};

    VmCell(Path folder, VmRecord record) {
        this.folder = folder;
        this.record = record;
        onDisk = Files.exists(folder.resolve(VmRecord.FILE));
    }

    /** For a VM that is nobody's yet. */
    static VmCell unstored(Path folder, VmRecord record) {
        VmCell cell = new VmCell(folder, record);
        cell.stopStoring();
        return cell;
    }

    /** It is somebody's now, and is stored from the next change on. */
    synchronized VmCell assign(VmRecord owned) {
        record = owned;
        stored = true;
        return this;
    }

    Path folder() {
        return folder;
    }

    VmRecord record() {
        return record;
    }

    VmState state() {
        return record.state();
    }

    /** States an intent: if it cannot be written, nothing changes and the caller must not go on. */
    synchronized void intend(UnaryOperator<VmState> change, boolean durable) {
        VmRecord changed = record.with(change.apply(record.state()));
        write(changed, durable);
        become(changed);
    }

    /** For a VM that has no file yet, none is needed: the next daemon ends and deletes a folder without one. */
    synchronized void intendIfRecorded(UnaryOperator<VmState> change) {
        if (Files.exists(folder.resolve(VmRecord.FILE))) {
            intend(change, false);
        } else {
            become(record.with(change.apply(record.state())));
        }
    }

    synchronized void intend(Blueprint changed) {
        amend(vm -> vm.with(changed), false);
    }

    /** States an intent that leaves the VM's state as it is. */
    synchronized void amend(UnaryOperator<VmRecord> change, boolean durable) {
        VmRecord changed = change.apply(record);
        write(changed, durable);
        record = changed;
    }

    /** Notes a fact, which stays true even if a full disk refuses it. */
    synchronized void note(UnaryOperator<VmState> change, boolean durable) {
        become(record.with(change.apply(record.state())));
        try {
            write(record, durable);
        } catch (RametException e) {
            LOG.log(Level.WARNING, e.getMessage());
        }
    }

    /** Notes a fact that may be lost with the daemon. It is written with the next change. */
    synchronized void remember(UnaryOperator<VmState> change) {
        become(record.with(change.apply(record.state())));
    }

    /** A start does not wait for the disk. Most clones are gone within this time, and then never need to. */
    void syncSoon() {
        try {
            if (await(state -> !state.hasVmm(), SYNC_DELAY).isEmpty()) {
                synchronized (this) {
                    onDisk = true;
                }
                Folders.sync(folder.resolve(VmRecord.FILE));
                Folders.sync(folder);
                Folders.sync(requireNonNull(folder.getParent()));
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "it has been removed", e);
        }
    }

    /** From now on the file is another daemon's, or deleted. */
    synchronized void stopStoring() {
        stored = false;
    }

    synchronized VmState await(Predicate<VmState> condition) {
        changes.await(() -> condition.test(state()));
        return state();
    }

    synchronized Optional<VmState> await(Predicate<VmState> condition, Duration timeout) {
        return changes.await(() -> condition.test(state()), timeout) ? Optional.of(state()) : Optional.empty();
    }

    /** It is told each earlier state, and the record after it. */
    synchronized void observe(BiConsumer<VmState, VmRecord> changed) {
        observer = changed;
    }

    private void become(VmRecord changed) {
        VmState before = record.state();
        record = changed;
        if (stored) {
            observer.accept(before, changed);
        }
        changes.announce();
    }

    private void write(VmRecord changed, boolean durable) {
        if (stored && (durable || (onDisk && !changed.removeOnExit()))) {
            VmRecord.FORMAT.write(folder.resolve(VmRecord.FILE), changed);
            onDisk = true;
        } else if (stored) {
            VmRecord.FORMAT.writeVolatile(folder.resolve(VmRecord.FILE), changed);
        }
    }
}
