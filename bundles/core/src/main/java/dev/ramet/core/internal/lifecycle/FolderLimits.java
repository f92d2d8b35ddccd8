package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.Home;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.folder.CapturedShares;
import dev.ramet.core.internal.folder.ShareViews;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.volume.VolumeStore;
import dev.ramet.linux.DiskUsage;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Stops a VM that outgrows a folder of the home: a sandbox's disk, a volume, or a clone's copy of its shares. A folder has no size of
 * its own, and an ordinary user cannot give it a quota.
 *
 * <p>Measuring a folder is slow, so it is done only once the whole file system has grown by the room that the VM had left.
 */
@Component(
        immediate = true,
        service = {})
public final class FolderLimits {
    private static final Logger LOG = System.getLogger(FolderLimits.class.getName());
    private static final Duration POLL = Duration.ofSeconds(1);

    /** The least that the file system grows between two measurements of one VM. */
    private static final long MIN_STEP_BYTES = 16L << 20;

    /** @param wayOut how to get a larger one */
    private record Area(String name, long usedBytes, long limitBytes, String wayOut) {}

    /** @param dueAt the value of {@link #grownBytes} at which it is measured next */
    private record Watch(long dueAt, List<Area> measured) {
        /** One that was too large when it started may stay so, or nobody could clear it up. */
        boolean isOutgrown(Area now) {
            return now.usedBytes() > now.limitBytes()
                    && measured.stream()
                            .anyMatch(
                                    before -> before.name().equals(now.name()) && before.usedBytes() < now.usedBytes());
        }
    }

    private final Path home;
    private final VmTable table;
    private final Backends backends;
    private final VolumeStore volumes;
    private final Thread thread;

    /** All that the file system has grown by, whatever was deleted since. */
    private long grownBytes;

    private Map<ManagedVm, Watch> watches = Map.of();

    @Activate
    public FolderLimits(
            @Reference Home home,
            @Reference VmTable table,
            @Reference Backends backends,
            @Reference VolumeStore volumes) {
        this.home = home.state();
        this.table = table;
        this.backends = backends;
        this.volumes = volumes;
        thread = Thread.ofPlatform().daemon().name("folder limits").start(this::watch);
    }

    @Deactivate
    void close() {
        thread.interrupt();
    }

    private void watch() {
        try {
            for (long free = home.toFile().getFreeSpace(); ; ) {
                Thread.sleep(POLL);
                long before = free;
                free = home.toFile().getFreeSpace();
                grownBytes += Math.max(0, before - free);
                Map<ManagedVm, Watch> next = new HashMap<>();
                for (ManagedVm vm : table.all()) {
                    if (vm.record().state().status() == VmInfo.Status.RUNNING) {
                        Watch last = watches.getOrDefault(vm, new Watch(grownBytes + MIN_STEP_BYTES, List.of()));
                        next.put(vm, grownBytes < last.dueAt() ? last : check(vm, last));
                    }
                }
                watches = next;
            }
        } catch (InterruptedException e) {
            // The bundle is stopping.
        }
    }

    private Watch check(ManagedVm vm, Watch last) {
        try {
            List<Area> areas = measure(vm);
            areas.stream()
                    .filter(last::isOutgrown)
                    .findFirst()
                    .ifPresent(area -> vm.stopBecause("it was stopped because %s had outgrown its %d MiB; %s"
                            .formatted(area.name(), area.limitBytes() >> 20, area.wayOut())));
            long room = areas.stream()
                    .mapToLong(area -> area.limitBytes() - area.usedBytes())
                    .min()
                    .orElse(volumes.defaultBytes());
            return new Watch(grownBytes + Math.max(room, MIN_STEP_BYTES), areas);
        } catch (IOException | RuntimeException e) {
            // As a rule, the VM or a plug-in has just gone.
            LOG.log(Level.DEBUG, "cannot measure the folders of " + vm.record().name(), e);
            return new Watch(grownBytes + MIN_STEP_BYTES, last.measured());
        }
    }

    private List<Area> measure(ManagedVm vm) throws IOException {
        VmRecord record = vm.record();
        List<Area> areas = new ArrayList<>();
        if (vm.hasFolderAsDisk()) {
            areas.add(new Area(
                    "its disk",
                    DiskUsage.of(vm.folder().resolve(record.disk().top().file())) + vm.deletedOpenBytes(),
                    backends.storageFor(record.resolved().backends()).newDiskBytes(),
                    "disk_gib under [storage.tree] gives more"));
        }
        List<MountSpec> written = record.namedMounts().stream()
                .filter(mount -> !mount.readOnly() && mount.asShare().isPresent())
                .toList();
        Optional<Path> view = ShareViews.folderOf(vm.folder());
        if (view.isPresent() && !written.isEmpty()) {
            areas.add(new Area(
                    "its copy of its volumes and shared folders",
                    DiskUsage.of(view.get()) - capturedBytes(view.get()),
                    written.size() * volumes.defaultBytes(),
                    "size_gib under [volume] gives more"));
        }
        for (MountSpec mount : record.origin() == null ? written : List.<MountSpec>of()) {
            if (mount instanceof MountSpec.Volume volume) {
                areas.add(new Area(
                        "the volume " + volume.source(),
                        DiskUsage.of(Path.of(volume.folder())),
                        volumes.sizeOf(volume.source()),
                        "\"ramet volume create --size\" makes a larger one"));
            }
        }
        return areas;
    }

    /** What a view has from its snapshot. */
    private static long capturedBytes(Path view) throws IOException {
        long bytes = 0;
        for (Path file : Folders.list(view)) {
            bytes +=
                    CapturedShares.isContent(String.valueOf(file.getFileName())) ? SparseFiles.allocatedBytes(file) : 0;
        }
        return bytes;
    }
}
