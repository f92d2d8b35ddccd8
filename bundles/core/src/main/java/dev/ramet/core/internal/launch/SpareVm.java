package dev.ramet.core.internal.launch;

import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.spare.Spare;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A VM with an id, a folder and processes, but no record or name. Its keeper ends it if the daemon goes, and the next
 * daemon sweeps up the folder.
 */
public final class SpareVm implements Spare {

    private final AtomicReference<Runnable> watcher = new AtomicReference<>(SpareVm::ignore);
    public final VmCell cell;
    final StartSteps.Spawned spawned;

    /** That of a guest that has run and is paused; null while the VMM has loaded nothing. */
    final @Nullable Agent warmed;

    private final HostFolders folders;

    SpareVm(VmCell cell, StartSteps.Spawned spawned, @Nullable Agent warmed, HostFolders folders) {
        this.folders = folders;
        this.cell = cell;
        this.spawned = spawned;
        this.warmed = warmed;
    }

    /** Whether it has the host's folders as a VM would get them now. */
    public boolean isCurrent() {
        return folders.areCurrent();
    }

    public String id() {
        return cell.record().id();
    }

    @Override
    public void whenGone(Runnable action) {
        AtomicReference<Runnable> current = watcher;
        current.set(action);
        spawned.keeper().whenGone(() -> current.get().run());
    }

    /** It is an ordinary VM now, whose keeper must not hold on to the pool and the plug-ins that made it. */
    void leavePool() {
        watcher.set(SpareVm::ignore);
        spawned.keeper().take();
    }

    @Override
    public void discard() {
        end();
        VmFolder.sweep(cell.folder());
    }

    /** Ends its processes, and leaves its folder to the VM that has taken it. */
    public void end() {
        spawned.keeper().killAndWait();
    }

    private static void ignore() {}
}
