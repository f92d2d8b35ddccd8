package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.vm.MountSpec;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.volume.VolumeStore;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/**
 * The volumes that Ramet makes for a VM. Each begins as a file in the VM's folder, so that a pool can make it ahead, and
 * becomes one of the home's volumes when the VM is created.
 */
@Component(service = AnonymousVolumes.class)
public final class AnonymousVolumes {
    private final VolumeStore store;
    private final VmTable vms;

    @Activate
    public AnonymousVolumes(@Reference VolumeStore store, @Reference VmTable vms) {
        this.store = store;
        this.vms = vms;
    }

    /** Returns whether the VM has any. It may be repeated after a crash. */
    boolean publish(VmCell cell) {
        VmRecord vm = cell.record();
        List<MountSpec> mounts = vm.resolved().mounts();
        Drives drives = new Drives(cell.folder(), mounts);
        int[] made = drives.numbers()
                .filter(number -> vm.origin() == null && mounts.get(number).makesVolume())
                .toArray();
        for (int number : made) {
            store.adoptAnonymous(vm.namedMounts().get(number).source(), drives.base(number));
        }
        return made.length > 0;
    }

    /** A start does not wait for the disk. */
    void sync(VmCell cell) {
        namesOf(cell.record()).forEach(store::sync);
    }

    /** Those that another VM mounts stay. */
    void remove(VmRecord vm) {
        namesOf(vm)
                .filter(name -> store.exists(name) && !isMountedByAnother(name, vm))
                .forEach(store::remove);
    }

    /** The mounts whose files are still there once this VM has gone, and so must be flushed when it exits. */
    List<MountSpec> outlivingMounts(VmRecord vm) {
        return vm.namedMounts().stream()
                .filter(mount -> !mount.anonymous()
                        || (vm.origin() == null && (!vm.removeOnExit() || isMountedByAnother(mount.source(), vm))))
                .toList();
    }

    private boolean isMountedByAnother(String volume, VmRecord vm) {
        return vms.all().stream()
                .map(ManagedVm::record)
                .filter(other -> other.origin() == null && !other.id().equals(vm.id()))
                .flatMap(other -> other.namedMounts().stream())
                .anyMatch(mount ->
                        mount instanceof MountSpec.Volume && mount.source().equals(volume));
    }

    private static Stream<String> namesOf(VmRecord vm) {
        return vm.namedMounts().stream()
                .filter(mount -> mount.anonymous() && vm.origin() == null)
                .map(MountSpec::source);
    }
}
