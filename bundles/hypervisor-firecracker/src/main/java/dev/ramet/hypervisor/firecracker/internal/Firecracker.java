package dev.ramet.hypervisor.firecracker.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.Diffing;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.HugePaging;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Installable;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.RateLimiting;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.process.Program;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.linux.Userfaults;
import dev.ramet.support.Json;
import dev.ramet.support.Timeouts;
import dev.ramet.support.service.BareRestoring;
import dev.ramet.vmm.ApiSocket;
import dev.ramet.vmm.DownloadableVmm;
import dev.ramet.vmm.Programs;
import dev.ramet.vmm.VmmProgram;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.Designate;

/** Firecracker, the first choice where KVM works. */
@Component(service = Hypervisor.class, configurationPid = "ramet.hypervisor.firecracker")
@Designate(ocd = FirecrackerSettings.class)
@ServiceRanking(300)
public final class Firecracker
        implements Hypervisor, Snapshotting, Diffing, Ballooning, HugePaging, RateLimiting, Installable, BareRestoring {
    private static final String BOOT_FILE = "firecracker.json";

    private final Home home;
    private final VmmProgram program = new VmmProgram("Firecracker", "Firecracker v([0-9]{1,6}(\\.[0-9]{1,6}){2})");
    private volatile FirecrackerSettings settings;

    @Activate
    public Firecracker(@Reference Home home, FirecrackerSettings settings) {
        this.home = home;
        this.settings = settings;
    }

    @Modified
    void configure(FirecrackerSettings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "firecracker";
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
    public Set<Accelerator> accelerators() {
        return Set.of(Accelerator.KVM);
    }

    @Override
    public Set<DiskFormat> diskFormats() {
        return Set.of(DiskFormat.RAW);
    }

    @Override
    public Set<Class<? extends MemoryBacking>> memoryBackings() {
        return Set.of(MemoryBacking.PrivateFile.class, MemoryBacking.Copied.class);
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
        try {
            Json.MAPPER.writeValue(
                    spec.folder().resolve(BOOT_FILE).toFile(), BootConfiguration.of(spec, guest, binary().version()));
        } catch (IOException e) {
            throw RametException.cannot("write Firecracker's configuration", e);
        }
        List<Grant> files = new ArrayList<>(Grant.bootFiles(guest));
        files.add(Grant.read(BOOT_FILE));
        return vmm(spec, files, "--config-file", BOOT_FILE);
    }

    @Override
    public Vmm restore(MachineSpec spec, MemoryBacking memory) {
        List<Grant> files = new ArrayList<>(
                memory instanceof MemoryBacking.PrivateFile(Path file)
                        ? List.of(Grant.read(spec.folder().relativize(file)))
                        : Userfaults.grants());
        files.add(Grant.read(FirecrackerMachine.DEVICES_FILE));
        return vmm(spec, files);
    }

    @Override
    public Program restoreBare(MachineSpec spec, MemoryBacking memory) {
        return Programs.withOwnNetwork(restore(spec, memory).program());
    }

    @Override
    public void load(MachineSpec spec, long pid, MemoryBacking memory) {
        machine(spec, pid).load(memory);
    }

    @Override
    public void save(MachineSpec spec, long pid, Path target) {
        machine(spec, pid).save(target);
    }

    @Override
    public void saveDevices(MachineSpec spec, long pid, Path target) {
        machine(spec, pid).saveDevices(target);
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
    public FirecrackerMachine machine(MachineSpec spec, long pid) {
        return new FirecrackerMachine(spec, pid, Timeouts.seconds(settings.request_timeout()));
    }

    private Vmm vmm(MachineSpec spec, List<Grant> files, String... more) {
        // Its log goes to the guest's console, so it is kept to faults that no reply carries.
        List<String> arguments =
                new ArrayList<>(List.of("--api-sock", ApiSocket.PATH, "--level", "Error", "--module", "vmm"));
        arguments.addAll(List.of(more));
        if (BootConfiguration.needsPci(spec)) {
            arguments.add("--enable-pci");
        }
        return new Vmm(
                Programs.of(binary().path(), arguments, Map.of()),
                Stream.concat(Grant.drives(spec).stream(), files.stream()).toList());
    }

    private DownloadableVmm binary() {
        FirecrackerSettings current = settings;
        return new DownloadableVmm(
                name(), program, current.binary(), Releases.pinned(current), home.cache(), Releases::fault);
    }
}
