package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.process.Program;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.linux.PageCache;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.service.BareRestoring;
import dev.ramet.support.service.Baselines;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    @Activate
    public BaselineService(@Reference SnapshotStore store, @Reference Home home, @Reference Backends backends) {
        this.store = store;
        this.backends = backends;
        this.home = home;
        files = new SnapshotFiles(store, backends);
    }

    @Override
    public BareVm restoreBare(String snapshot) {
        Manifest manifest = store.get(snapshot);
        Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest);
        if (!(hypervisor instanceof BareRestoring bare)) {
            throw RametException.unsupported(
                    "the hypervisor " + hypervisor.name() + " offers no bare restore to compare with");
        }
        try (Undo cleanUp = new Undo()) {
            Path folder = store.newDraft(cleanUp);
            ResolvedSpec resolved = manifest.resolved();
            MachineSpec spec = new MachineSpec(
                    folder,
                    manifest.accelerator(),
                    resolved.machine().cpus(),
                    resolved.machine().memoryMib(),
                    VmRecord.IMAGE_FILE,
                    files.sourceOnHostFolders(manifest, hypervisor).populate(folder),
                    new Cards(
                            manifest.mac() == null ? 0 : resolved.network().cardCount(),
                            backends.networks().named(resolved.backends().network()) instanceof InVmm
                                    ? new UserNetworking.Settings(List.of(), List.of())
                                    : null),
                    resolved.machine().limits().rates(),
                    resolved.machine().memory(),
                    new Drives(folder, resolved.mounts()).all(),
                    resolved.slots());
            Files.createDirectory(folder.resolve(Vmm.OWN_FOLDER));
            Snapshotting restorer = Backends.snapshotting(hypervisor);
            // With no keeper there is no page server.
            MemoryBacking memory = restorer.memoryBackings().contains(MemoryBacking.PrivateFile.class)
                    ? new MemoryBacking.PrivateFile(folder.resolve(Snapshotting.MEMORY_FILE))
                    : restorer.ownMemorySources()
                            .getFirst()
                            .open(new CloneMemory(folder, files.memory(manifest, folder)));
            Program program = bare.restoreBare(spec, memory);
            ProcessBuilder command = new ProcessBuilder(program.command())
                    .directory(folder.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            command.environment().clear();
            command.environment().putAll(program.environment());

            long began = System.nanoTime();
            Process vmm = command.start();
            cleanUp.add(() -> vmm.destroyForcibly().waitFor());
            bare.awaitBare(spec);
            restorer.load(spec, vmm.pid(), memory);
            GuestLink link = new GuestLink(hypervisor.machine(spec, vmm.pid())::openLink);
            cleanUp.add(link);
            var _ = vmm.onExit().thenRun(link::close);
            Agent agent = new Agent(link, Timeouts.seconds(backends.settings().guest_timeout()));
            link.awaitWelcome(agent.timeout());
            Duration took = Duration.ofNanos(System.nanoTime() - began);
            return new Bare(vmm.pid(), took, agent, resolved.process().environment(), cleanUp.handOver());
        } catch (IOException e) {
            throw RametException.cannot("restore " + snapshot + " bare", e);
        }
    }

    private record Bare(long pid, Duration untilFirstEcho, Agent agent, List<String> environment, Undo end)
            implements BareVm {
        @Override
        public Duration timeFirstExec() {
            long began = System.nanoTime();
            agent.restore(new Identity("bare", "0".repeat(32), Optional.empty()));
            ProcessSpec command = new ProcessSpec(List.of("true"), environment, "/", "", null, false, false);
            try (Attachment running = agent.exec(command, Vm.Place.CONTAINER, false)) {
                running.exitStatus();
            }
            return Duration.ofNanos(System.nanoTime() - began);
        }

        @Override
        public void close() {
            end.close();
        }
    }

    @Override
    public VirtioFsVm bootWithVirtioFs(String snapshot, Path shared) {
        Manifest manifest = store.get(snapshot);
        try (Undo cleanUp = new Undo()) {
            Path folder = store.newDraft(cleanUp);
            store.use(manifest, from -> {
                Folders.linkOrCopy(from.resolve(VmRecord.IMAGE_FILE), folder.resolve(VmRecord.IMAGE_FILE));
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
