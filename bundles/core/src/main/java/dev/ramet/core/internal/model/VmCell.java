package dev.ramet.core.internal.model;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.Changes;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Holds a VM's record, keeps the file in step with it, and lets threads wait for it to change. */
public final class VmCell {
    private static final Logger LOG = System.getLogger(VmCell.class.getName());

    private static final Duration SYNC_DELAY = Duration.ofSeconds(2);

    private final Path folder;
    private final Changes changes = new Changes(this);
    private volatile VmRecord record;
    private boolean stored = true;
    /** A record that a power cut would have spared is never replaced by one that it could damage. */
    private boolean onDisk;

    private boolean beingRemoved;

    private BiConsumer<VmRecord, Transitions.Announce> observer = (_, _) -> {};

    public VmCell(Path folder, VmRecord record) {
        this.folder = folder;
        this.record = record;
        onDisk = Files.exists(folder.resolve(VmRecord.FILE));
    }

    /** For a VM that is nobody's yet. */
    public static VmCell unstored(Path folder, VmRecord record) {
        VmCell cell = new VmCell(folder, record);
        cell.stopStoring();
        return cell;
    }

    /** It is somebody's now, with the disk and the machine that it has, and is stored from the next change on. */
    public synchronized VmCell assign(VmRecord owned) {
        record = owned.withDisk(record.disk()).withBoot(record.boot());
        stored = true;
        return this;
    }

    public Path folder() {
        return folder;
    }

    public VmRecord record() {
        return record;
    }

    public VmState state() {
        return record.state();
    }

    /** States an intent: if it cannot be written, nothing changes and the caller must not go on. */
    public synchronized void intend(UnaryOperator<VmRecord> change, boolean durable) {
        VmRecord changed = change.apply(record);
        write(changed, durable);
        become(changed, List.of());
    }

    /** Its VMM is about to be started. */
    public synchronized void launch(Boot planned, VmInfo.@Nullable Health health) {
        beingRemoved = false;
        intend(record.forNextRun(planned), new LifecycleEvent.Launch(health), true);
    }

    /** Its VMM runs already. Without a file it needs none yet: the next daemon ends and deletes such a folder. */
    public synchronized void launchAsSpare(VmInfo.@Nullable Health health) {
        intend(record, new LifecycleEvent.Launch(health), Files.exists(folder.resolve(VmRecord.FILE)));
    }

    /** Its workload runs, in the VMM with this process id. */
    public synchronized void started(long vmmPid) {
        Boot boot = record.boot().withPid(vmmPid).withStarted(Instant.now());
        intend(record.withBoot(boot), new LifecycleEvent.Started(), true);
    }

    /** Notes what has happened, which stays true even if a full disk refuses it. Returns what is to be done about it. */
    public synchronized List<Transitions.Effect> note(LifecycleEvent event) {
        Transitions.Transition transition = record.on(event);
        if (!transition.next().equals(state())) {
            become(record.withState(transition.next()), transition.effects());
            tryWrite(state() instanceof VmState.Exited && !record.removeOnExit());
        }
        return transition.effects();
    }

    /** Tells users of a change that is no step in its life. */
    public synchronized void announce(Event.Kind kind, String detail) {
        become(record, List.of(new Transitions.Announce(kind, detail)));
    }

    /** Notes a fact that leaves its state as it is. It holds even if a full disk refuses it. */
    public synchronized void note(UnaryOperator<VmRecord> change) {
        remember(change);
        tryWrite(false);
    }

    /** Notes a fact that may be lost with the daemon. It is written with the next change. */
    public synchronized void remember(UnaryOperator<VmRecord> change) {
        become(change.apply(record), List.of());
    }

    /** A start does not wait for the disk. Most clones are gone within this time, and then never need to. */
    public void syncSoon() {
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

    /** Its end need not be written. If the daemon dies first, the next one finds the VMM gone. */
    public synchronized void expectRemoval() {
        beingRemoved = true;
    }

    /** From now on the file is another daemon's, or deleted. */
    public synchronized void stopStoring() {
        stored = false;
    }

    public synchronized VmState await(Predicate<VmState> condition) {
        changes.await(() -> condition.test(state()));
        return state();
    }

    public synchronized Optional<VmState> await(Predicate<VmState> condition, Duration timeout) {
        return changes.await(() -> condition.test(state()), timeout) ? Optional.of(state()) : Optional.empty();
    }

    /** It is told of each event for users, with the record after it. */
    public synchronized void observe(BiConsumer<VmRecord, Transitions.Announce> announcer) {
        observer = announcer;
    }

    private void intend(VmRecord before, LifecycleEvent event, boolean writeFirst) {
        Transitions.Transition transition = before.on(event);
        VmRecord changed = before.withState(transition.next());
        if (writeFirst) {
            write(changed, false);
        }
        become(changed, transition.effects());
    }

    private void become(VmRecord changed, List<Transitions.Effect> effects) {
        record = changed;
        for (Transitions.Effect effect : effects) {
            if (stored && effect instanceof Transitions.Announce announce) {
                observer.accept(changed, announce);
            }
        }
        changes.announce();
    }

    private void tryWrite(boolean durable) {
        if (beingRemoved) {
            return;
        }
        try {
            write(record, durable);
        } catch (RametException e) {
            LOG.log(Level.WARNING, e.getMessage());
        }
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
