package dev.ramet.core.internal.vm;

import dev.ramet.api.Caller;
import dev.ramet.api.Plugin;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.Images;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.PluginOption;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Mount;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.device.GpuPlan;
import dev.ramet.core.internal.health.HealthMonitor;
import dev.ramet.core.internal.host.Adjustments;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.support.Folders;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks a spec, and chooses the image, guest and plug-ins for it. */
record Drafter(Images images, Starter starter) {
    /** A new VM, before it has a folder. */
    record Draft(Blueprint blueprint, Starter.Plan plan, VmRegistry.Furnisher furnisher) {}

    Draft draft(VmSpec spec, Caller caller) {
        Backends backends = starter.backends();
        Mounts mounts = starter.steps().mounts;
        // Everything that can be refused quickly comes before the image, which may take minutes.
        VmSpec.Resources resources = Blueprints.resources(spec.resources(), backends.settings());
        Optional.ofNullable(spec.hostname()).ifPresent(Names::requireValidHostname);
        Optional.ofNullable(spec.health()).ifPresent(HealthMonitor::validate);
        NetworkMode network = starter.steps()
                .networks
                .check(spec.backends().network(), spec.network(), spec.ports(), caller.progress());
        GuestProfile profile = backends.profileFor(spec.backends());
        List<Mount> checked = mounts.check(spec.mounts());
        Confinement.requireProcessors(resources.limits().processors());
        List<Hypervisor> able = backends.hypervisorsFor(spec.backends(), resources);
        List<Hypervisor> hypervisors =
                able.stream().filter(one -> VmNetworks.suits(network, one)).toList();
        if (hypervisors.isEmpty()) {
            throw VmNetworks.unsuited(network, able.getFirst());
        }
        if (resources.memory().hugePages()) {
            HugePages.require(resources.memoryMib());
        }
        List<PluginOption> options = spec.backends().options();
        List<Storage> storages =
                backends.storages().with(options).candidates(spec.backends().storage());
        Adjustments.requireTaken(
                options,
                Stream.of(hypervisors, storages, List.of(network, profile))
                        .<Plugin>flatMap(List::stream)
                        .toList());
        GpuPlan gpus = starter.leases().plan(resources);

        Trace.mark("choose the plug-ins");
        Image image = images.resolve(spec.image(), caller);
        List<Mount> mounted = Mounts.withImageVolumes(checked, image.config());
        Trace.mark("find the image");
        Guest guest = profile.prepare(caller.progress());
        Engine engine = starter.probe().choose(hypervisors, guest, caller.progress());
        Trace.mark("find the guest and the hypervisor");
        Storage storage = storageFor(engine.hypervisor(), storages);
        Adjustments.requireTaken(options, List.of(engine.hypervisor(), storage, network, profile));
        Blueprint blueprint = Blueprints.of(
                spec.with(mounted),
                image,
                resources,
                new VmSpec.Backends(
                        engine.hypervisor().name(), storage.name(), network.name(), profile.name(), options),
                gpus);
        Starter.Plan plan = new Starter.Plan(guest, engine, starter.driver(gpus, guest, caller.progress()));
        return new Draft(blueprint, plan, folder -> {
            Folders.linkOrCopy(image.fileSystem(), folder.resolve(VmRecord.IMAGE_FILE));
            mounts.furnish(folder, mounted);
            // Its first start gives it a disk: a cached boot's, as a rule.
            return VmState.created(new Disk(storage.newDiskBytes(), List.of()), plan.planned(null), null);
        });
    }

    private static Storage storageFor(Hypervisor hypervisor, List<Storage> candidates) {
        return candidates.stream()
                .filter(storage -> storage.suits(hypervisor.diskFormats()))
                .findFirst()
                .orElseThrow(() -> new RametException(
                        "the storage \"" + candidates.getFirst().name() + "\" makes no disks that " + hypervisor.name()
                                + " can use; see \"ramet plugins\""));
    }
}
