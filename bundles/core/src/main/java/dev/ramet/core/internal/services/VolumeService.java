package dev.ramet.core.internal.services;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Event;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Vms;
import dev.ramet.api.service.VolumeInfo;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.volume.VolumeStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Named volumes, with the VMs that mount them. */
@Component
public final class VolumeService implements Volumes {
    private final VolumeStore store;
    private final Vms vms;
    private final Events events;

    @Activate
    public VolumeService(@Reference VolumeStore store, @Reference Vms vms, @Reference Events events) {
        this.events = events;
        this.store = store;
        this.vms = vms;
    }

    @Override
    public VolumeInfo create(String name, long bytes) {
        if (!store.create(name, bytes == 0 ? store.defaultBytes() : bytes)) {
            throw RametException.conflict("the volume " + name + " exists already");
        }
        events.add(Event.Kind.VOLUME, name, name, "create", null);
        return get(name);
    }

    @Override
    public VolumeInfo createShared(String name, long bytes) {
        create(name, bytes);
        store.share(name, _ -> {});
        return get(name);
    }

    @Override
    public void setLabels(String name, Map<String, String> labels) {
        store.setLabels(name, labels);
    }

    @Override
    public Map<String, String> labels(String name) {
        return store.labels(name);
    }

    @Override
    public boolean exists(String name) {
        return store.exists(name);
    }

    @Override
    public VolumeInfo get(String name) {
        return store.describe(name, usersOf(name));
    }

    @Override
    public Path diskOf(String name) {
        VolumeStore.requireValid(name);
        return store.folderOf(name).map(folder -> folder.resolve("data")).orElse(store.diskOf(name));
    }

    @Override
    public List<VolumeInfo> list() {
        return store.names().stream()
                .flatMap(name -> store.describeIfWhole(name, usersOf(name)).stream())
                .toList();
    }

    @Override
    public void remove(String name, boolean force) {
        List<String> users = store.exists(name) ? usersOf(name) : get(name).vms();
        if (!force && !users.isEmpty()) {
            throw RametException.conflict(
                    "the volume %s is mounted by %s; remove those VMs first, or use \"ramet volume rm -f\""
                            .formatted(name, String.join(", ", users)));
        }
        users.forEach(user -> vms.get(user).forceRemove(Duration.ZERO));
        // A VM that is removed on exit has taken its anonymous volumes with it.
        if (store.exists(name)) {
            store.remove(name);
        }
        events.add(Event.Kind.VOLUME, name, name, "destroy", null);
    }

    private List<String> usersOf(String name) {
        return vms.list().stream()
                .map(Vm::info)
                .filter(vm -> vm.snapshot() == null)
                .filter(vm -> vm.mounts().stream()
                        .anyMatch(mount -> mount instanceof MountSpec.Volume
                                && mount.source().equals(name)))
                .map(VmInfo::name)
                .toList();
    }
}
