package dev.ramet.core.internal.launch;

import dev.ramet.api.Caller;
import dev.ramet.api.Plugin;
import dev.ramet.api.Trace;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.service.Images;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.PluginOption;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.health.HealthChecks;
import dev.ramet.core.internal.host.Adjustments;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.volume.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Checks a spec, and chooses the image, guest and plug-ins for it. */
@Component(service = Drafter.class)
public final class Drafter {
    private final Images images;
    private final Backends backends;
    private final EngineChoice engines;
    private final Mounts mounts;
    private final VmNetworks networks;
    private final Leases leases;
    private final Starter starter;

    @Activate
    public Drafter(
            @Reference Images images,
            @Reference Backends backends,
            @Reference EngineChoice engines,
            @Reference Mounts mounts,
            @Reference VmNetworks networks,
            @Reference Leases leases,
            @Reference Starter starter) {
        this.images = images;
        this.backends = backends;
        this.engines = engines;
        this.mounts = mounts;
        this.networks = networks;
        this.leases = leases;
        this.starter = starter;
    }

    /** A new VM, before it has a folder. */
    public record Draft(ResolvedSpec resolved, Starter.Plan plan, Populator files) {}

    /** Puts a new VM's files into its folder, and returns its disk. */
    public interface Populator {
        Disk populate(Path folder) throws IOException;
    }

    public Draft draft(VmSpec given, Caller caller) {
        VmSpec spec = networks.withSecretsResolved(given);
        VmSpec.Backends asked = spec.machine().backends();
        // Everything that can be refused quickly comes before the image, which may take minutes.
        VmSpec.Machine resources = sized(spec, Accelerator.KVM);
        if (!spec.hostname().isEmpty()) {
            Names.requireValidHostname(spec.hostname());
        }
        Optional.ofNullable(spec.workload().health()).ifPresent(HealthChecks::validate);
        NetworkMode network = networks.check(asked.network(), spec.network(), spec.ports(), caller.progress());
        GuestProfile profile = backends.profileFor(resources);
        List<MountSpec> checked = mounts.check(spec.mounts());
        Confinement.requireProcessors(resources.limits().processors());
        List<Hypervisor> able = backends.hypervisorsFor(resources);
        List<Hypervisor> hypervisors =
                able.stream().filter(one -> VmNetworks.suits(network, one)).toList();
        if (hypervisors.isEmpty()) {
            throw VmNetworks.unsuited(network, able.getFirst());
        }
        if (resources.memory().hugePages()) {
            HugePages.require(resources.memoryMib());
        }
        List<PluginOption> options = asked.options();
        List<Storage> storages = backends.storages().with(options).candidates(asked.storage());
        Adjustments.requireTaken(
                options,
                Stream.of(hypervisors, storages, List.of(network, profile))
                        .<Plugin>flatMap(List::stream)
                        .toList());
        GpuPlan gpus = leases.plan(resources);

        Trace.mark("choose the plug-ins");
        Image image = images.resolve(spec.image(), PullPolicy.MISSING, resources.guestArchitecture(), caller);
        List<MountSpec> mounted = Mounts.withImageVolumes(checked, image.config());
        Trace.mark("find the image");
        ResolvedSpec wanted = SpecResolver.of(spec.withMounts(mounted).withMachine(resources), image, gpus);
        Engine engine = engines.choose(hypervisors, wanted.spec(), caller.progress());
        Guest guest = backends.guestFor(engine.hypervisor(), resources, caller.progress());
        Trace.mark("find the guest and the hypervisor");
        Storage storage = EngineChoice.storageFor(engine.hypervisor(), storages);
        Adjustments.requireTaken(options, List.of(engine.hypervisor(), storage, network, profile));
        ResolvedSpec resolved = wanted.change(whole -> whole.withAnnotations(engines.annotate(spec, engine))
                .withMachine(backends.withDefaultPages(sized(spec, engine.accelerator()), engine)
                        .withBackends(new VmSpec.Backends(
                                engine.hypervisor().name(), storage.name(), network.name(), profile.name(), options))));
        Starter.Plan plan = new Starter.Plan(guest, engine, starter.driver(gpus, guest, caller.progress()));
        return new Draft(resolved, plan, folder -> {
            new ImageFiles(folder).place(image);
            mounts.populate(folder, mounted);
            // Its first start gives it a disk: a cached boot's, as a rule.
            return new Disk(storage.newDiskBytes(), List.of());
        });
    }

    private VmSpec.Machine sized(VmSpec spec, Accelerator accelerator) {
        return SpecResolver.machine(
                spec.machine(), spec.security().quota(), backends.defaultMachine(spec.machine(), accelerator));
    }
}
