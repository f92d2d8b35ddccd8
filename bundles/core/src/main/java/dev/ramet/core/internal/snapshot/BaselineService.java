package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.linux.PageCache;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Baselines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Restores and damages snapshots for the benchmark. */
@Component
public final class BaselineService implements Baselines {
    private final SnapshotStore store;
    private final Backends backends;
    private final SnapshotFiles files;
    private final Home home;
    private final KeeperLauncher launcher;

    @Activate
    public BaselineService(
            @Reference SnapshotStore store,
            @Reference Home home,
            @Reference Backends backends,
            @Reference KeeperLauncher launcher) {
        this.launcher = launcher;
        this.store = store;
        this.backends = backends;
        this.home = home;
        files = new SnapshotFiles(store, backends);
    }

    @Override
    public BareVm restoreBare(String snapshot) {
        Manifest manifest = store.get(snapshot);
        Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest);
        BareRestore bare =
                new BareRestore(hypervisor, Timeouts.seconds(backends.settings().guest_timeout()));
        try (Undo cleanUp = new Undo()) {
            Path folder = store.newDraft(cleanUp);
            ResolvedSpec resolved = manifest.resolved();
            MachineSpec spec = new MachineSpec(
                    folder,
                    manifest.accelerator(),
                    resolved.machine().cpus(),
                    resolved.machine().memoryMib(),
                    ImageFiles.LOWEST,
                    files.sourceOnHostFolders(manifest, hypervisor).populate(folder),
                    new Cards(
                            manifest.mac() == null ? 0 : resolved.network().cardCount(),
                            backends.networks().named(resolved.backends().network()) instanceof InVmm
                                    ? new UserNetworking.Settings(List.of(), List.of())
                                    : null),
                    resolved.machine().limits().rates(),
                    resolved.machine().memory(),
                    new Drives(folder, resolved.mounts()).all(),
                    resolved.slots(),
                    resolved.machine().nested(),
                    resolved.machine().guestCpu());
            return bare.start(
                    spec, files.memory(manifest, folder), resolved.process().environment(), cleanUp);
        } catch (IOException e) {
            throw RametException.cannot("restore " + snapshot + " bare", e);
        }
    }

    @Override
    public SmallestMachine saveSmallest(String snapshot) {
        Manifest manifest = store.get(snapshot);
        Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest);
        BareRestore bare =
                new BareRestore(hypervisor, Timeouts.seconds(backends.settings().guest_timeout()));
        try (Undo cleanUp = new Undo()) {
            Path saved = store.newDraft(cleanUp);
            bootAndSave(manifest, hypervisor, saved);
            Undo end = cleanUp.handOver();
            return new SmallestMachine() {
                @Override
                public BareVm restore() {
                    try (Undo undo = new Undo()) {
                        Path folder = store.newDraft(undo);
                        for (Path file : Folders.list(saved)) {
                            Files.createLink(folder.resolve(file.getFileName()), file);
                        }
                        return bare.start(smallest(manifest, folder), files.memory(manifest, folder), List.of(), undo);
                    } catch (IOException e) {
                        throw RametException.cannot("restore the smallest machine", e);
                    }
                }

                @Override
                public void close() {
                    end.close();
                }
            };
        } catch (IOException e) {
            throw RametException.cannot("save the smallest machine", e);
        }
    }

    private void bootAndSave(Manifest manifest, Hypervisor hypervisor, Path target) throws IOException {
        Guest guest = backends.guestFor(hypervisor, manifest.resolved().machine(), Progress.SILENT);
        try (Undo afterwards = new Undo()) {
            MachineSpec spec = smallest(manifest, store.newDraft(afterwards));
            afterwards.add(() -> Keeper.sweep(spec.folder()));
            Keeper keeper = launcher.launchAlone(spec, hypervisor, _ -> hypervisor.boot(spec, guest));
            afterwards.add(keeper::killAndWait);
            Machine machine = hypervisor.machine(spec, keeper.vmmPid());
            GuestLink link = new GuestLink(machine::openLink);
            afterwards.add(link);
            link.awaitWelcome(Timeouts.seconds(backends.settings().boot_timeout()));
            // What the kernel does in the moments after its boot would be done again in each restore.
            LockSupport.parkNanos(Duration.ofSeconds(2).toNanos());
            machine.pause();
            Backends.snapshotting(hypervisor).save(spec, keeper.vmmPid(), target);
        }
    }

    private static MachineSpec smallest(Manifest manifest, Path folder) {
        VmSpec.Machine size = manifest.resolved().machine();
        return MachineSpec.plain(
                folder, manifest.accelerator(), size.cpus(), size.memoryMib(), "", new Disk(0, List.of()));
    }

    @Override
    public VirtioFsVm bootWithVirtioFs(String snapshot, Path shared) {
        Manifest manifest = store.get(snapshot);
        try (Undo cleanUp = new Undo()) {
            Path folder = store.newDraft(cleanUp);
            store.use(manifest, from -> {
                Folders.linkOrCopy(from.resolve(ImageFiles.LOWEST), folder.resolve(ImageFiles.LOWEST));
                return folder;
            });
            return VirtioFsGuest.boot(manifest, backends, folder, shared, cleanUp);
        } catch (IOException e) {
            throw RametException.cannot("boot a guest with virtio-fs", e);
        }
    }

    @Override
    public List<String> preparedProfiles() {
        return backends.profiles().ranked().stream()
                .filter(GuestProfile::isQuickToPrepare)
                .map(GuestProfile::name)
                .toList();
    }

    @Override
    public void copyWithCorruptMemory(String snapshot, String tag) {
        Manifest original = store.get(snapshot);
        store.requireFree(tag);
        try (Undo cleanUp = new Undo()) {
            Path draft = store.newDraft(cleanUp);
            Path memory = draft.resolve(Snapshotting.MEMORY_FILE);
            store.use(original, folder -> {
                for (String file : original.digests().keySet()) {
                    Folders.linkOrCopy(folder.resolve(file), draft.resolve(file));
                }
                Files.delete(memory);
                SparseFiles.create(memory, Files.size(folder.resolve(Snapshotting.MEMORY_FILE)))
                        .close();
                return memory;
            });
            Map<String, String> digests = new HashMap<>(original.digests());
            digests.put(Snapshotting.MEMORY_FILE, FileDigests.of(memory));
            store.publish(draft, original.copyAs(tag, SnapshotInfo.Origin.SYSTEM, original.resolved(), 0, digests));
        } catch (IOException e) {
            throw RametException.cannot("copy the snapshot " + snapshot, e);
        }
    }

    @Override
    public void dropFromPageCache(String snapshot) {
        store.use(store.get(snapshot), folder -> {
            PageCache.drop(folder.resolve(Snapshotting.MEMORY_FILE));
            return folder;
        });
    }

    @Override
    public Duration waitForPages(String snapshot, String mode, boolean minimalHandler) {
        MemorySource source = backends.memories().choose(mode);
        Path memory = store.use(store.get(snapshot), folder -> folder.resolve(Snapshotting.MEMORY_FILE));
        try (Undo cleanUp = new Undo()) {
            FaultProbe probe = new FaultProbe(home, store.newDraft(cleanUp), memory);
            boolean allAtOnce = mode.equals("eager");
            return minimalHandler ? probe.withMinimalHandler(allAtOnce) : probe.servedBy(source, allAtOnce);
        } catch (IOException e) {
            throw RametException.cannot("time page faults", e);
        }
    }

    @Override
    public boolean hasReflinks() {
        try {
            return Reflinks.workIn(home.state());
        } catch (IOException e) {
            throw RametException.cannot("try reflinks", e);
        }
    }
}
