package dev.ramet.core.internal.launch;

import dev.ramet.api.Architecture;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.BootProbe;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.host.HostCpu;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.volume.VolumeStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Chooses a new VM's engine. A sandbox is passed over for what needs Linux itself, and the user is told so. */
@Component(service = EngineChoice.class)
public final class EngineChoice {
    /** Marks a VM whose sandbox nobody asked for, and which may so be moved before its first start. */
    private static final String UNASKED = "ramet.engine.v1";

    /** Its value for a VM whose number of processors is the engine's default. */
    private static final String UNSIZED = "unsized";

    private final Backends backends;
    private final BootProbe probe;
    private final VolumeStore volumes;

    @Activate
    public EngineChoice(@Reference Backends backends, @Reference BootProbe probe, @Reference VolumeStore volumes) {
        this.backends = backends;
        this.probe = probe;
        this.volumes = volumes;
    }

    /**
     * @param able those that suit its machine and its network
     * @param spec with its whole command and all of its mounts, and the backends as they were asked for
     */
    Engine choose(List<Hypervisor> able, VmSpec spec, Progress progress) {
        VmSpec.Backends asked = spec.machine().backends();
        Map<String, String> lacks = new HashMap<>();
        for (Hypervisor hypervisor : backends.hypervisors().candidates(asked.hypervisor())) {
            if (hypervisor instanceof Sandboxing sandbox) {
                Backends.lack(hypervisor, spec.machine())
                        .or(() -> able.contains(hypervisor)
                                ? lack(hypervisor, sandbox, spec)
                                : Optional.of("this network mode"))
                        .ifPresent(lack -> lacks.put(hypervisor.name(), lack));
            }
        }
        List<Hypervisor> left =
                able.stream().filter(one -> !lacks.containsKey(one.name())).toList();
        if (left.isEmpty()) {
            String name = able.getFirst().name();
            throw RametException.unsupported(
                    name + " is not made for " + lacks.get(name) + backends.adviceToLeaveSandbox());
        }
        Engine engine =
                probe.choose(left, hypervisor -> backends.guestFor(hypervisor, spec.machine(), progress), progress);
        if (engine.accelerator() != Accelerator.EMULATED) {
            HostCpu.get().requireLevel(spec.machine().guestCpu());
        }
        if (spec.machine().guestArchitecture() == Architecture.HOST) {
            lacks.forEach((sandbox, lack) -> tell(engine, sandbox, lack, progress));
        }
        return engine;
    }

    /** The annotations that its VM gets. */
    Map<String, String> annotate(VmSpec spec, Engine engine) {
        Map<String, String> annotations = new HashMap<>(spec.annotations());
        annotations.remove(UNASKED);
        if (engine.hypervisor() instanceof Sandboxing && isLeftToRamet(spec)) {
            boolean isSized =
                    spec.machine().cpus() != 0 || spec.security().quota().milliCpus() != 0;
            annotations.put(UNASKED, isSized ? "auto" : UNSIZED);
        }
        return annotations;
    }

    /** Gives a VM the next best engine, unless it has a disk already or its sandbox was asked for. */
    public void leaveSandbox(VmCell cell, String lack, Progress progress) {
        VmRecord vm = cell.record();
        if (!mayLeaveSandbox(vm)) {
            return;
        }
        VmSpec.Backends had = vm.resolved().backends();
        List<Hypervisor> others = backends.hypervisors().candidates(VmSpec.Backends.AUTO).stream()
                .filter(other -> !(other instanceof Sandboxing))
                .toList();
        Engine engine = probe.choose(
                others, other -> backends.guestFor(other, vm.resolved().machine(), progress), progress);
        String storage = storageFor(engine.hypervisor(), backends.storages().candidates(VmSpec.Backends.AUTO))
                .name();
        VmSpec.Machine machine = vm.resolved().machine();
        int cpus = UNSIZED.equals(vm.spec().annotations().get(UNASKED))
                ? backends.defaultMachine(machine, engine.accelerator()).cpus()
                : machine.cpus();
        cell.intend(
                record -> record.changeSpec(spec -> spec.withAnnotations(annotate(spec, engine))
                        .withMachine(spec.machine()
                                .withCpus(cpus)
                                .withBackends(
                                        had.withHypervisor(engine.hypervisor().name())
                                                .withStorage(storage)))),
                true);
        tell(engine, had.hypervisor(), lack, progress);
    }

    /** A VM from a pool has a disk, which nothing has written. */
    public static boolean mayLeaveSandbox(VmRecord vm) {
        return vm.origin() == null
                && vm.spec().annotations().containsKey(UNASKED)
                && (vm.disk().layers().isEmpty() || vm.mayHaveSpare());
    }

    static Storage storageFor(Hypervisor hypervisor, List<Storage> candidates) {
        return candidates.stream()
                .filter(storage -> storage.suits(hypervisor.diskFormats()))
                .findFirst()
                .orElseThrow(() -> RametException.unsupported(
                        "the storage \"" + candidates.getFirst().name() + "\" makes no disks that " + hypervisor.name()
                                + " can use; see \"ramet plugins\""));
    }

    private static void tell(Engine engine, String sandbox, String lack, Progress progress) {
        if (engine.accelerator() == Accelerator.EMULATED) {
            progress.notice(
                    "This VM runs on %s, since %s is not made for %s.".formatted(engine.describe(), sandbox, lack));
        }
    }

    private boolean isLeftToRamet(VmSpec spec) {
        return backends.hypervisors()
                .demanded(spec.machine().backends().hypervisor())
                .isEmpty();
    }

    private Optional<String> lack(Hypervisor hypervisor, Sandboxing sandbox, VmSpec spec) {
        VmSpec.Backends asked = spec.machine().backends();
        Optional<GuestProfile> profile = backends.profiles().demanded(asked.profile());
        if (!asked.profile().equals(VmSpec.Backends.AUTO)
                || profile.filter(named ->
                                !named.equals(backends.profiles().ranked().getFirst()))
                        .isPresent()) {
            return Optional.of("the guest profile " + profile.orElseThrow().name());
        }
        if (spec.annotations().containsKey(VmSpec.NEEDS_MACHINE)) {
            return Optional.ofNullable(spec.annotations().get(VmSpec.NEEDS_MACHINE));
        }
        if (spec.lifecycle().caching() == VmSpec.Caching.STARTUP) {
            return Optional.of("a startup snapshot");
        }
        if (spec.machine().guestCpu() != CpuModel.HOST && !HostCpu.get().trapsCpuid()) {
            return Optional.of("a processor model on a host without CPUID faulting");
        }
        boolean leftToRamet = isLeftToRamet(spec);
        if (leftToRamet && !backends.settings().memory_mode().equals(VmSpec.Backends.AUTO)) {
            return Optional.of("the memory mode " + backends.settings().memory_mode());
        }
        return backends.storages()
                .demanded(asked.storage())
                .filter(storage -> !storage.suits(hypervisor.diskFormats()))
                .map(storage -> "the storage " + storage.name())
                .or(() -> spec.mounts().stream()
                        .flatMap(mount -> lack(mount, leftToRamet).stream())
                        .findFirst())
                .or(() -> sandbox.lack(spec));
    }

    private Optional<String> lack(MountSpec mount, boolean leftToRamet) {
        return Optional.ofNullable(
                switch (mount) {
                    case MountSpec.Disk _, MountSpec.PackedFolder _ -> "a disk image";
                    case MountSpec.Share share
                    when !share.driver().equals(MountSpec.Share.DEFAULT_DRIVER) ->
                        "the volume plug-in " + share.driver();
                    case MountSpec.Share share when share.access().devices() -> "device nodes in a share";
                    case MountSpec.Volume volume
                    when volumes.isUsedDisk(volume.source()) -> "the volume " + volume.source() + ", which is a disk";
                    // A second writer may come at any time, and would be refused.
                    case MountSpec.Volume volume
                    when leftToRamet && !volume.readOnly() && volumes.isShared(volume.source()) ->
                        "the shared volume " + volume.source() + ", whose locks hold between VMs";
                    default -> null;
                });
    }
}
