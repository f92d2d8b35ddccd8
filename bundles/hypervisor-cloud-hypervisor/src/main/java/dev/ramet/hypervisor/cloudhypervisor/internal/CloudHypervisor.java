package dev.ramet.hypervisor.cloudhypervisor.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.HotPlugging;
import dev.ramet.api.hypervisor.HugePaging;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Installable;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Nesting;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.RateLimiting;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.process.Program;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.support.Timeouts;
import dev.ramet.support.service.BareRestoring;
import dev.ramet.vmm.ApiSocket;
import dev.ramet.vmm.DownloadableVmm;
import dev.ramet.vmm.Programs;
import dev.ramet.vmm.Release;
import dev.ramet.vmm.VmmProgram;
import dev.ramet.vmm.VmmVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.Designate;

/** Cloud Hypervisor, which ranks between Firecracker and QEMU. */
@Component(service = Hypervisor.class, configurationPid = "ramet.hypervisor.cloud-hypervisor")
@Designate(ocd = CloudHypervisorSettings.class)
@ServiceRanking(200)
public final class CloudHypervisor
        implements Hypervisor,
                Snapshotting,
                Ballooning,
                HugePaging,
                HotPlugging,
                RateLimiting,
                Installable,
                Nesting,
                BareRestoring {
    private static final long PROGRAM_BYTES = 7 << 20;

    private final Home home;
    private final VmmProgram program =
            new VmmProgram("Cloud Hypervisor", "cloud-hypervisor\\S* v([0-9]{1,6}\\.[0-9]{1,6})");
    private volatile CloudHypervisorSettings settings;

    @Activate
    public CloudHypervisor(@Reference Home home, CloudHypervisorSettings settings) {
        this.home = home;
        this.settings = settings;
    }

    @Modified
    void configure(CloudHypervisorSettings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "cloud-hypervisor";
    }

    @Override
    public Availability availability() {
        return binary().availability();
    }

    @Override
    public void install(Caller caller) {
        binary().install(caller);
    }

    @Override
    public boolean nestsOn(Architecture architecture) {
        return architecture == Architecture.AMD64;
    }

    @Override
    public Set<Accelerator> accelerators() {
        return Set.of(Accelerator.KVM);
    }

    /** It would follow the name in a qcow2 file's header, which Ramet's layers leave empty. */
    @Override
    public Set<DiskFormat> diskFormats() {
        return Set.of(DiskFormat.RAW);
    }

    @Override
    public Set<Class<? extends MemoryBacking>> memoryBackings() {
        return Set.of();
    }

    @Override
    public List<MemorySource> ownMemorySources() {
        return Stream.of(RestoreMode.values()).map(RestoreMode::source).toList();
    }

    @Override
    public String version() {
        return binary().version().toString();
    }

    @Override
    public String fingerprint() {
        return VmmProgram.fingerprint(binary().path());
    }

    @Override
    public Vmm boot(MachineSpec spec, Guest guest) {
        return vmm(spec, Grant.bootFiles(guest), BootArguments.of(spec, guest));
    }

    /** Every name in the saved configuration is relative to the VM's folder, so one copy serves all clones. */
    @Override
    public Vmm restore(MachineSpec spec, MemoryBacking memory) {
        try {
            Path alias = spec.folder().resolve(CloudHypervisorMachine.MEMORY_FILE);
            Files.deleteIfExists(alias);
            Files.createSymbolicLink(alias, Path.of(MEMORY_FILE));
        } catch (IOException e) {
            throw RametException.cannot("prepare the clone's memory", e);
        }
        List<Grant> files = new ArrayList<>(((RestoreMode) memory).grants());
        files.add(Grant.read(CloudHypervisorMachine.MEMORY_FILE));
        CloudHypervisorMachine.STATE_FILES.stream().map(Grant::read).forEach(files::add);
        return vmm(spec, files, List.of());
    }

    @Override
    public Program restoreBare(MachineSpec spec, MemoryBacking memory) {
        return Programs.withOwnNetwork(restore(spec, memory).program());
    }

    @Override
    public void load(MachineSpec spec, long pid, MemoryBacking memory) {
        machine(spec, pid).load((RestoreMode) memory);
    }

    @Override
    public void save(MachineSpec spec, long pid, Path target) {
        machine(spec, pid).save(target);
    }

    @Override
    public void setBalloon(MachineSpec spec, long pid, int targetMib) {
        machine(spec, pid).setBalloon(targetMib);
    }

    @Override
    public int balloonMib(MachineSpec spec, long pid) {
        return machine(spec, pid).balloonMib();
    }

    @Override
    public void attach(MachineSpec spec, long pid, int slot, PciDevice device) {
        machine(spec, pid).attach(slot, device);
    }

    @Override
    public void detach(MachineSpec spec, long pid, int slot) {
        machine(spec, pid).detach(slot);
    }

    @Override
    public CloudHypervisorMachine machine(MachineSpec spec, long pid) {
        return new CloudHypervisorMachine(spec, pid, Timeouts.seconds(settings.request_timeout()));
    }

    private Vmm vmm(MachineSpec spec, List<Grant> files, List<String> more) {
        List<String> arguments = Stream.concat(Stream.of("--api-socket", "path=" + ApiSocket.PATH), more.stream())
                .toList();
        return new Vmm(
                Programs.of(binary().path(), arguments, Map.of()),
                Stream.concat(Grant.drives(spec).stream(), files.stream()).toList());
    }

    private DownloadableVmm binary() {
        CloudHypervisorSettings current = settings;
        String url = current.mirror().replaceFirst("/*$", "/") + current.release() + "/cloud-hypervisor-static"
                + (Architecture.HOST == Architecture.ARM64 ? "-aarch64" : "");
        return new DownloadableVmm(
                name(),
                program,
                current.binary(),
                new Release(url, current.sha256().isBlank() ? pinnedDigest() : current.sha256(), null, PROGRAM_BYTES),
                home.cache(),
                CloudHypervisor::fault);
    }

    private static String pinnedDigest() {
        return switch (Architecture.HOST) {
            case AMD64 -> "448af3d4e59b22c2987f7df94c213ad40fb53a10d437e42b5ee6c4fce7c29ecc";
            case ARM64 -> "f192b510eea1c710cbc439d716bb0573c223fc463dbe3e6523788a2b7ef62850";
        };
    }

    private static Optional<String> fault(VmmVersion version) {
        return version.isBefore("52.0")
                ? Optional.of("before 52 it can neither resume a clone as it restores it nor reset its vsock")
                : Optional.empty();
    }
}
