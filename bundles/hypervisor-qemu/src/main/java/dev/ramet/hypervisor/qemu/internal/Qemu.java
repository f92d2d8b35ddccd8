package dev.ramet.hypervisor.qemu.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.CrossArchitecture;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.CpuMasking;
import dev.ramet.api.hypervisor.Diffing;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.HotPlugging;
import dev.ramet.api.hypervisor.HugePaging;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.LayerStreaming;
import dev.ramet.api.hypervisor.LayerSwitching;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Nesting;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.process.Program;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.linux.PrivateMapping;
import dev.ramet.linux.SparseFiles;
import dev.ramet.linux.Userfaults;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.service.BareRestoring;
import dev.ramet.support.service.BareSharing;
import dev.ramet.vmm.OwnFolder;
import dev.ramet.vmm.Programs;
import dev.ramet.vmm.VmmProgram;
import dev.ramet.vmm.VmmVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** QEMU. It ranks below other hypervisors, and works where none of them does. */
@Component(service = Hypervisor.class, configurationPid = "ramet.hypervisor.qemu")
@Designate(ocd = Qemu.Settings.class)
@ServiceRanking(100)
public final class Qemu
        implements Hypervisor,
                BareSharing,
                Snapshotting,
                Diffing,
                LayerSwitching,
                LayerStreaming,
                Ballooning,
                HugePaging,
                HotPlugging,
                UserNetworking,
                BareRestoring,
                CrossArchitecture,
                CpuMasking,
                Nesting,
                Lockstepping {
    private static final String MEMORY_LIBRARY = "guest-memory.so";
    private static final String MEMORY_ADDRESS = "ram.address";
    private static final String MEMORY_BACKING = "ram.backing";
    private static final Duration TOOL_DEADLINE = Timeouts.seconds(60);

    @ObjectClassDefinition(name = "QEMU")
    public @interface Settings {
        @AttributeDefinition(
                description =
                        "The QEMU program: a path, or a name on PATH. That for the other architecture is looked for beside it.",
                required = false)
        String binary() default "";

        @AttributeDefinition(description = "How long QEMU may take to answer one request, in seconds.", min = "1")
        int request_timeout() default 120;
    }

    private final Home home;
    private final Architecture architecture;

    /** For each architecture. The instances share them, since one for a foreign guest lasts only a moment. */
    private final Map<Architecture, VmmProgram> programs;

    private volatile Settings settings;
    private volatile @Nullable String tscKhz;

    @Activate
    public Qemu(@Reference Home home, Settings settings) {
        this(home, settings, Architecture.HOST, new ConcurrentHashMap<>());
    }

    private Qemu(Home home, Settings settings, Architecture architecture, Map<Architecture, VmmProgram> programs) {
        this.home = home;
        this.settings = settings;
        this.architecture = architecture;
        this.programs = programs;
    }

    @Override
    public Qemu forGuestsOf(Architecture guests) {
        return new Qemu(home, settings, guests, programs);
    }

    @Override
    public boolean nestsOn(Architecture guest) {
        return true;
    }

    @Modified
    void configure(Settings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "qemu";
    }

    @Override
    public Availability availability() {
        return tool().availability();
    }

    @Override
    public Set<Accelerator> accelerators() {
        return architecture == Architecture.HOST
                ? Set.of(Accelerator.KVM, Accelerator.EMULATED)
                : Set.of(Accelerator.EMULATED);
    }

    @Override
    public Set<DiskFormat> diskFormats() {
        return Set.of(DiskFormat.RAW, DiskFormat.QCOW2);
    }

    @Override
    public Set<Class<? extends MemoryBacking>> memoryBackings() {
        return Set.of(MemoryBacking.PrivateFile.class, MemoryBacking.Copied.class, MemoryBacking.SharedCopy.class);
    }

    @Override
    public String version() {
        return release().toString();
    }

    /** Stable updates of a release keep its migration format, so they do not count. */
    private VmmVersion release() {
        return programs.computeIfAbsent(architecture, _ -> new VmmProgram("QEMU", "version ([0-9]{1,6}\\.[0-9]{1,6})"))
                .version(tool().path());
    }

    @Override
    public String fingerprint() {
        return VmmProgram.fingerprint(tool().path());
    }

    @Override
    public Vmm boot(MachineSpec spec, Guest guest) {
        return vmm(
                spec,
                program(spec, CommandLine.kept(spec, architecture).booting(guest, kernelArguments(spec, guest)), null),
                Grant.bootFiles(guest),
                List.of());
    }

    /** Without the preloaded library, since virtiofsd must be able to map the guest's memory. */
    @Override
    public Program bootBare(MachineSpec spec, Guest guest) {
        List<String> arguments =
                CommandLine.bare(spec, architecture).withVirtioFs(spec).booting(guest, kernelArguments(spec, guest));
        return new Program(program(spec, arguments, null).command(), Map.of());
    }

    private List<String> kernelArguments(MachineSpec spec, Guest guest) {
        List<String> kernelArguments = new ArrayList<>(
                switch (architecture) {
                    case AMD64 -> List.of("console=ttyS0", "quiet", "panic=-1", "reboot=t");
                    case ARM64 -> List.of("console=ttyAMA0", "quiet", "panic=-1");
                });
        if (spec.accelerator() == Accelerator.EMULATED) {
            // Guards against speculation, and a fifth level of page tables, only cost time when emulated.
            kernelArguments.addAll(
                    switch (architecture) {
                        case AMD64 -> List.of("tsc_early_khz=" + tscKhz(), "tsc=reliable", "mitigations=off", "no5lvl");
                        case ARM64 -> List.of("mitigations=off");
                    });
        }
        kernelArguments.addAll(guest.bootArguments());
        return kernelArguments;
    }

    @Override
    public Vmm restore(MachineSpec spec, MemoryBacking memory) {
        return vmm(
                spec,
                program(spec, CommandLine.kept(spec, architecture).restoring(), memory),
                memory instanceof MemoryBacking.Served ? Userfaults.grants() : List.of(Grant.read(MEMORY_BACKING)),
                memory instanceof MemoryBacking.SharedCopy(Path copy) ? List.of(copy) : List.of());
    }

    @Override
    public Program restoreBare(MachineSpec spec, MemoryBacking memory) {
        return program(spec, CommandLine.bare(spec, architecture).restoring(), memory);
    }

    @Override
    public void awaitBare(MachineSpec spec) {
        long deadline = System.nanoTime() + timeout().toNanos();
        // The monitor's socket is made last.
        while (!Files.exists(spec.folder().resolve(CommandLine.MONITOR_SOCKET)) && System.nanoTime() < deadline) {
            LockSupport.parkNanos(200_000);
        }
    }

    @Override
    public QemuMachine machine(MachineSpec spec, long pid) {
        return new QemuMachine(spec.folder(), timeout());
    }

    @Override
    public void save(MachineSpec spec, long pid, Path target) {
        saveDevices(spec, pid, target);
        try {
            memoryOf(spec, pid).copyTo(target.resolve(MEMORY_FILE));
        } catch (IOException e) {
            throw RametException.cannot("save the VM's memory", e);
        }
    }

    @Override
    public void saveDevices(MachineSpec spec, long pid, Path target) {
        machine(spec, pid).saveDevices(target);
    }

    @Override
    public void setBalloon(MachineSpec spec, long pid, int targetMib) {
        machine(spec, pid).leaveGuest((long) (spec.memoryMib() - targetMib) << 20);
    }

    @Override
    public int balloonMib(MachineSpec spec, long pid) {
        return (int) ((spec.memoryBytes() - machine(spec, pid).guestBytes()) >> 20);
    }

    @Override
    public void load(MachineSpec spec, long pid, MemoryBacking memory) {
        machine(spec, pid).loadDevices();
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
    public void switchToTopLayer(MachineSpec spec) {
        new QemuMachine(spec.folder(), timeout()).switchTo(spec.disk());
    }

    @Override
    public boolean streamIntoTopLayer(MachineSpec spec, int lowest) {
        return new QemuMachine(spec.folder(), timeout()).streamIntoTop(spec.disk(), lowest);
    }

    @Override
    public Vmm bootInLockstep(MachineSpec spec, Guest guest, List<String> mapped) {
        LockstepLayout layout = new LockstepLayout(spec, mapped);
        List<String> arguments = CommandLine.lockstep(layout.whole())
                .booting(
                        guest,
                        Stream.concat(layout.kernelArguments().stream(), guest.bootArguments().stream())
                                .toList());
        return inLockstep(layout, program(layout.whole(), arguments, null), Grant.bootFiles(guest));
    }

    @Override
    public Vmm restoreInLockstep(MachineSpec spec, List<String> mapped) {
        LockstepLayout layout = new LockstepLayout(spec, mapped);
        MemoryBacking memory = new MemoryBacking.PrivateFile(spec.folder().resolve(MEMORY_FILE));
        return inLockstep(
                layout,
                program(layout.whole(), CommandLine.lockstep(layout.whole()).restoring(), memory),
                List.of(Grant.read(MEMORY_BACKING)));
    }

    @Override
    public Turns turns(MachineSpec spec, long pid, boolean restored) throws IOException {
        return new QemuTurns(new QemuMachine(spec.folder(), timeout()), () -> memoryOf(spec, pid), restored);
    }

    private Vmm inLockstep(LockstepLayout layout, Program command, List<Grant> files) {
        try {
            Folders.placeLibrary(
                    home.libexec().resolve(LockstepLayout.LIBRARY),
                    layout.spec().folder().resolve(LockstepLayout.LIBRARY));
        } catch (IOException e) {
            throw RametException.cannot("prepare QEMU's memory", e);
        }
        return layout.complete(vmm(layout.spec(), command, files, List.of()));
    }

    private static PrivateMapping memoryOf(MachineSpec spec, long pid) throws IOException {
        Path backing = spec.folder().resolve(MEMORY_BACKING);
        return new PrivateMapping(
                pid, memoryAddress(spec.folder()), spec.memoryBytes(), Files.isSymbolicLink(backing) ? backing : null);
    }

    /** The top layer is not granted but lent, so that it can be taken back once a snapshot has sealed it. */
    private Vmm vmm(MachineSpec spec, Program command, List<Grant> files, List<Path> inherited) {
        List<Grant> grants = new ArrayList<>(files);
        grants.add(Grant.read(MEMORY_LIBRARY));
        Grant.drives(spec).stream()
                .filter(drive -> !drive.path().endsWith(spec.disk().top().file()))
                .forEach(grants::add);
        grants.addAll(installedFiles());
        if (spec.cards().inVmm() != null) {
            grants.addAll(UserNetwork.grants());
        }
        return new Vmm(command, grants, Vmm.TapAccess.DESCRIPTOR, CommandLine.SOCKETS, inherited);
    }

    /** Its firmware and modules, found from where its program is. */
    private List<Grant> installedFiles() {
        Path prefix = tool().path().resolveSibling("..").normalize();
        return Stream.of(prefix, Path.of("/usr"))
                .flatMap(root -> Stream.of("lib", "lib64", "share/qemu", "share/seabios", "share/qemu-firmware")
                        .map(root::resolve))
                .filter(Files::isDirectory)
                .map(Grant::read)
                .toList();
    }

    /** Read once and kept, since the file is in the VMM's hands. */
    private static long memoryAddress(Path folder) throws IOException {
        Path kept = folder.resolve(MEMORY_ADDRESS);
        if (!Files.exists(kept)) {
            new OwnFolder(folder).take(MEMORY_ADDRESS, kept);
        }
        try {
            return Long.parseUnsignedLong(Files.readString(kept).strip());
        } catch (NumberFormatException e) {
            throw new IOException("QEMU gave no address for it", e);
        }
    }

    private Program program(MachineSpec spec, List<String> arguments, @Nullable MemoryBacking memory) {
        Path folder = spec.folder();
        Map<String, String> environment = new HashMap<>(Map.of("LD_PRELOAD", "./" + MEMORY_LIBRARY));
        try {
            Folders.placeLibrary(home.libexec().resolve(MEMORY_LIBRARY), folder.resolve(MEMORY_LIBRARY));
            for (String stale : List.of(CommandLine.MEMORY_PLACEHOLDER, MEMORY_ADDRESS, MEMORY_BACKING)) {
                Files.deleteIfExists(folder.resolve(stale));
            }
            SparseFiles.create(folder.resolve(CommandLine.MEMORY_PLACEHOLDER), spec.memoryBytes())
                    .close();
            OwnFolder own = new OwnFolder(folder);
            own.lend(CommandLine.MEMORY_PLACEHOLDER);
            if (!spec.image().isEmpty()) {
                own.lend(spec.disk().top().file());
            }
            if (memory != null) {
                // In every mode, a page that QEMU does not have is the snapshot's.
                Path file = memory instanceof MemoryBacking.PrivateFile(Path mapped)
                        ? folder.relativize(mapped)
                        : Path.of(MEMORY_FILE);
                Files.createSymbolicLink(folder.resolve(MEMORY_BACKING), file);
            }
        } catch (IOException e) {
            throw RametException.cannot("prepare QEMU's memory", e);
        }
        if (memory instanceof MemoryBacking.PrivateFile) {
            environment.put("RAMET_MEMORY", MEMORY_BACKING);
        }
        if (memory instanceof MemoryBacking.Served) {
            environment.put("RAMET_PAGE_SERVER", MemoryBacking.Served.SOCKET);
        }
        if (memory instanceof MemoryBacking.SharedCopy) {
            environment.put("RAMET_MEMORY_FD", "" + (Vmm.FIRST_SOCKET_DESCRIPTOR + CommandLine.SOCKETS.size()));
        }
        if (spec.memory().hugePages()) {
            environment.put("RAMET_HUGE_PAGES", "1");
        }
        UserNetworking.Settings own = spec.cards().inVmm();
        if (own != null) {
            UserNetwork.fence(home, folder, own, environment);
        }
        return Programs.of(
                tool().path(),
                Stream.concat(Stream.of("-accel", accelerator(spec)), arguments.stream())
                        .toList(),
                environment);
    }

    private String accelerator(MachineSpec spec) {
        if (spec.accelerator() == Accelerator.KVM) {
            return "kvm";
        }
        // Before 8.1, one processor's thread can translate code just as another rewrites it, and keep the
        // stale translation. Linux rewrites its own code as it runs, and then hangs for good. So there
        // the processors take turns in one thread.
        boolean takeTurns = spec.cpus() > 1 && release().isBefore("8.1");
        return "tcg,tb-size=256" + (takeTurns ? ",thread=single" : "");
    }

    private String tscKhz() {
        String measured = tscKhz;
        if (measured == null) {
            measured = new HostTool(home.libexec().resolve("tsc-khz").toString(), "ramet").run(TOOL_DEADLINE);
            tscKhz = measured;
        }
        return measured;
    }

    private HostTool tool() {
        String usual = "qemu-system-" + architecture.machine();
        String configured = settings.binary();
        String program = configured.isBlank()
                ? usual
                : architecture == Architecture.HOST ? configured : configured.replaceFirst("[^/]*$", usual);
        return new HostTool(program, architecture == Architecture.AMD64 ? "qemu-system-x86" : "qemu-system-arm");
    }

    private Duration timeout() {
        return Timeouts.seconds(settings.request_timeout());
    }
}
