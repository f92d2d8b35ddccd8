package dev.ramet.core.internal.host;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.build.Builder;
import dev.ramet.api.device.DeviceProvider;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.CpuMasking;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.HotPlugging;
import dev.ramet.api.hypervisor.HugePaging;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.hypervisor.Nesting;
import dev.ramet.api.hypervisor.RateLimiting;
import dev.ramet.api.hypervisor.RateLimits;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.image.ImageSource;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.VolumeDriver;
import dev.ramet.core.internal.confinement.Confinement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.metatype.annotations.Designate;

/** The plug-ins that are registered just now, and the settings that choose among them. Each kind is activated by its first use. */
@Component(service = Backends.class, configurationPid = "ramet.vm")
@Designate(ocd = VmSettings.class)
public final class Backends {
    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<Hypervisor>> hypervisors = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<NetworkMode>> networks = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<Storage>> storages = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<MemorySource>> memories = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<GuestProfile>> profiles = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<ImageSource>> imageSources = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<Builder>> builders = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<VolumeDriver>> volumeDrivers = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<DeviceProvider>> devices = List.of();

    private record Located(List<?> registered, List<?> plugins) {}

    private final Map<String, Located> located = new ConcurrentHashMap<>();
    private final ComponentContext context;
    private final Confinement confinement;
    private final Providers providers;
    private volatile VmSettings settings;
    private volatile List<Object> remembered = List.of();

    @Activate
    public Backends(
            ComponentContext context, @Reference Home home, @Reference Confinement confinement, VmSettings settings) {
        this.confinement = confinement;
        this.context = context;
        providers = new Providers(home);
        this.settings = settings;
    }

    @Modified
    void configure(VmSettings changed) {
        settings = changed;
    }

    public VmSettings settings() {
        return settings;
    }

    /** The formats that a disk may have on this hypervisor, with the help of the keeper's disk server. */
    public Set<DiskFormat> servedFormats(Hypervisor hypervisor) {
        Set<DiskFormat> own = hypervisor.diskFormats();
        return own.equals(Set.of(DiskFormat.RAW)) && confinement.diskServer() instanceof Availability.Available
                ? Set.of(DiskFormat.RAW, DiskFormat.QCOW2)
                : own;
    }

    /** The size and the processor model of a machine that is given none. */
    public VmSpec.Machine defaultMachine(VmSpec.Machine asked, Accelerator accelerator) {
        return DefaultSize.of(settings, asked, accelerator).withCpuModel(CpuModel.parse(settings.cpu_model()));
    }

    public Choice<Hypervisor> hypervisors() {
        return new Choice<>("hypervisor", activated("hypervisors", hypervisors), settings.hypervisor(), providers);
    }

    public Choice<NetworkMode> networks() {
        return new Choice<>("network", activated("networks", networks), settings.network(), providers);
    }

    public Choice<Storage> storages() {
        return new Choice<>("storage", activated("storages", storages), settings.storage(), providers);
    }

    public Choice<MemorySource> memories() {
        return new Choice<>("memory", activated("memories", memories), settings.memory_mode(), providers);
    }

    public Choice<GuestProfile> profiles() {
        return new Choice<>("profile", activated("profiles", profiles), settings.profile(), providers);
    }

    public Choice<VolumeDriver> volumeDrivers() {
        return new Choice<>("volume", activated("volumeDrivers", volumeDrivers), VmSpec.Backends.AUTO, providers);
    }

    public Choice<DeviceProvider> devices() {
        return new Choice<>("device", activated("devices", devices), VmSpec.Backends.AUTO, providers);
    }

    /** With huge pages, if the settings give those to each VM whose engine gains by them. */
    public VmSpec.Machine withDefaultPages(VmSpec.Machine machine, Engine engine) {
        boolean gains = settings.hugepages()
                && engine.accelerator() == Accelerator.KVM
                && engine.hypervisor() instanceof HugePaging;
        return gains && machine.memory().equals(MemoryOptions.PLAIN)
                ? machine.withMemoryMib(machine.memoryMib() + machine.memoryMib() % 2)
                        .withMemory(new MemoryOptions(true, null, false))
                : machine;
    }

    /** The hypervisor of an existing VM, whether or not it could start a new one. */
    public Hypervisor hypervisorOf(VmSpec.Machine used) {
        return Adjustments.apply(hypervisors().named(used.backends().hypervisor()), used);
    }

    /** The storage of an existing VM, whether or not it could make a new disk. */
    public Storage storageOf(VmSpec.Backends used) {
        return Adjustments.apply(storages().named(used.storage()), used.options());
    }

    /** Refused unless it can make a disk. */
    public Storage storageFor(VmSpec.Backends asked) {
        return storages().with(asked.options()).choose(asked.storage());
    }

    public GuestProfile profileFor(VmSpec.Machine asked) {
        GuestProfile profile = profiles().with(asked).choose(asked.backends().profile());
        if (!Adjustments.servesArchitecture(profile, asked)) {
            throw RametException.unsupported("the guest profile %s has no guest for %s; use another --profile"
                    .formatted(profile.name(), asked.guestArchitecture().platform()));
        }
        return profile;
    }

    /** A sandbox brings its own guest, and a machine gets that of its profile. */
    public Guest guestFor(Hypervisor hypervisor, VmSpec.Machine asked, Progress progress) {
        return hypervisor instanceof Sandboxing sandbox
                ? sandbox.guest()
                : profileFor(asked).prepare(progress);
    }

    /** Gives each share of a VM the driver that serves it on its hypervisor. */
    public UnaryOperator<MountSpec.Share> driversOf(VmSpec.Backends used) {
        return share -> hypervisors().named(used.hypervisor()) instanceof Sandboxing sandbox
                ? new MountSpec.Share(
                        share.source(), share.target(), share.access(), sandbox.volumeDriver(), share.live())
                : share;
    }

    /** Ends the refusal of something that a sandbox cannot do. */
    public String adviceToLeaveSandbox() {
        return hypervisors().ranked().stream()
                .filter(other ->
                        !(other instanceof Sandboxing) && other.availability() instanceof Availability.Available)
                .reduce((_, lowest) -> lowest)
                .map(other -> "; run the VM with --hypervisor " + other.name())
                .orElse("");
    }

    /** The hypervisors that a request allows and that can give it all it asks for, best first. */
    public List<Hypervisor> hypervisorsFor(VmSpec.Machine resources) {
        String asked = resources.backends().hypervisor();
        Choice<Hypervisor> choice = hypervisors().with(resources);
        if (choice.demanded(asked).isEmpty()) {
            // If the only ones that could serve it are not installed, the refusal is to say that.
            choice = choice.preferring(hypervisor -> lack(hypervisor, resources).isEmpty());
        }
        List<Hypervisor> allowed = choice.candidates(asked);
        List<Hypervisor> able = allowed.stream()
                .filter(hypervisor -> lack(hypervisor, resources).isEmpty())
                .toList();
        if (able.isEmpty()) {
            throw RametException.unsupported("%s has no %s; do without, or use another hypervisor"
                    .formatted(
                            allowed.getFirst().name(),
                            lack(allowed.getFirst(), resources).orElseThrow()));
        }
        return able;
    }

    public static Optional<String> lack(Hypervisor hypervisor, VmSpec.Machine resources) {
        if (!Adjustments.servesArchitecture(hypervisor, resources)) {
            return Optional.of("emulation of " + resources.guestArchitecture().platform());
        }
        if (resources.nested()
                && !(hypervisor instanceof Nesting nesting && nesting.nestsOn(resources.guestArchitecture()))) {
            return Optional.of("nested virtualization");
        }
        if (resources.guestCpu() != CpuModel.HOST && !(hypervisor instanceof CpuMasking)) {
            return Optional.of("processor model " + resources.guestCpu().word());
        }
        if (resources.gpus().ready()
                && (resources.guestArchitecture() != Architecture.AMD64 || Architecture.HOST != Architecture.AMD64)) {
            return Optional.of("GPU passthrough on arm64");
        }
        if (!resources.limits().rates().equals(RateLimits.NONE) && !(hypervisor instanceof RateLimiting)) {
            return Optional.of("rate limits");
        }
        if (resources.gpus().ready() && !(hypervisor instanceof HotPlugging)) {
            return Optional.of("GPU passthrough");
        }
        if (resources.memory().hugePages() && !(hypervisor instanceof HugePaging)) {
            return Optional.of("huge pages");
        }
        return resources.memory().balloonMib() != null && !(hypervisor instanceof Ballooning)
                ? Optional.of("balloon")
                : Optional.empty();
    }

    public static Snapshotting snapshotting(Hypervisor hypervisor) {
        if (hypervisor instanceof Snapshotting able) {
            return able;
        }
        throw RametException.unsupported("the hypervisor " + hypervisor.name() + " has no snapshots");
    }

    /** The memory mode for a clone on this engine. */
    public MemorySource memoryFor(Engine engine, MemoryOptions options, String requested) {
        Snapshotting restorer = snapshotting(engine.hypervisor());
        MemorySource.Conditions conditions = new MemorySource.Conditions(
                engine.accelerator() == Accelerator.KVM && HostCpu.isVirtual(), options.hugePages());
        Choice<MemorySource> registered = memories();
        List<MemorySource> offered = Stream.concat(
                        restorer.ownMemorySources().stream(),
                        registered.ranked().stream()
                                .filter(source -> restorer.memoryBackings().contains(source.backing())))
                .toList();
        Choice<MemorySource> usable = new Choice<>(
                registered.kind(),
                offered.stream()
                        .filter(source -> source.fit(conditions) != MemorySource.Fit.IMPOSSIBLE)
                        .sorted(Comparator.comparing(source -> source.fit(conditions)))
                        .toList(),
                registered.configured(),
                providers);
        String name = requested.equals(VmSpec.Backends.AUTO) ? registered.configured() : requested;
        Predicate<List<MemorySource>> has =
                sources -> sources.stream().anyMatch(source -> source.name().equals(name));
        if (!has.test(usable.ranked()) && (has.test(registered.ranked()) || has.test(offered))) {
            throw RametException.unsupported("%s has no memory mode %s%s; it has: %s%s"
                    .formatted(
                            engine.hypervisor().name(),
                            name,
                            has.test(offered) ? " for huge pages" : "",
                            usable.names(),
                            engine.hypervisor() instanceof Sandboxing ? adviceToLeaveSandbox() : ""));
        }
        return usable.choose(requested);
    }

    /** Called as a VM is made, since its plug-ins may be missed later. */
    public void rememberProviders() {
        List<Object> registered = List.of(
                hypervisors, networks, storages, memories, profiles, volumeDrivers, devices, imageSources, builders);
        if (!registered.equals(remembered)) {
            providers.remember(all());
            remembered = registered;
        }
    }

    public List<Choice<?>> all() {
        return List.of(
                hypervisors(),
                networks(),
                storages(),
                memories(),
                profiles(),
                volumeDrivers(),
                devices(),
                new Choice<>("image", activated("imageSources", imageSources), VmSpec.Backends.AUTO, providers),
                new Choice<>("builder", activated("builders", builders), VmSpec.Backends.AUTO, providers));
    }

    /**
     * Best first, where Declarative Services sorts by rising rank. One that fails to start, or has just gone, is left out. The list is
     * kept, since locating a service is slow and each clone asks many times.
     */
    @SuppressWarnings("unchecked") // A reference has plug-ins of one kind.
    private <T> List<T> activated(String reference, List<ServiceReference<T>> registered) {
        Located known = located.get(reference);
        if (known != null && known.registered().equals(registered)) {
            return (List<T>) known.plugins();
        }
        List<T> plugins = registered.reversed().stream()
                .map(plugin -> context.locateService(reference, plugin))
                .filter(Objects::nonNull)
                .toList();
        // One that could not be activated is tried again.
        if (plugins.size() == registered.size()) {
            located.put(reference, new Located(registered, plugins));
        }
        return plugins;
    }
}
