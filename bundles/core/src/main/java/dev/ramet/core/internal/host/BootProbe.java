package dev.ramet.core.internal.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.CrossArchitecture;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.confinement.OnceOnly;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.keeper.Postmortem;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Digests;
import dev.ramet.support.Mutex;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Proves an engine by booting the guest on it. That {@code /dev/kvm} opens proves nothing. */
@Component(service = BootProbe.class)
public final class BootProbe {
    private static final StoredFormat<Verdict> FORMAT = StoredFormat.first("boot probe's verdict", Verdict.class);
    private static final Path KVM = Path.of("/dev/kvm");
    private static final int MEMORY_MIB = 256;
    private static final int DRIVE_BYTES = 4096;

    /** The failure is null if the guest booted. */
    record Verdict(@Nullable String failure) {}

    private final Home home;
    private final Backends backends;
    private final Confinement confinement;
    private final KeeperLauncher launcher;
    private final Mutex probing = new Mutex();
    /** Only this daemon remembers these, so that a passing fault does not leave a host on the emulator. */
    private final Map<Path, Verdict> failedSandboxes = new ConcurrentHashMap<>();

    @Activate
    public BootProbe(
            @Reference Home home,
            @Reference Backends backends,
            @Reference Confinement confinement,
            @Reference KeeperLauncher launcher) {
        this.launcher = launcher;
        this.confinement = confinement;
        this.home = home;
        this.backends = backends;
        Thread.ofVirtual().start(() -> probing.get(this::clearFolder));
    }

    /** The best engine that works, among these hypervisors. */
    public Engine choose(List<Hypervisor> candidates, Function<Hypervisor, Guest> guests, Progress progress) {
        confinement.check(progress);
        List<String> reasons = new ArrayList<>();
        for (Engine engine : Engine.of(candidates)) {
            if (!(check(engine, guests, false, progress)
                    instanceof Availability.Unavailable(String reason, String fix))) {
                announce(engine, candidates, progress);
                return engine;
            }
            reasons.add(engine.describe() + ": " + reason + "\nFix: " + fix);
        }
        throw RametException.unavailable("no hypervisor can run a VM here\n" + String.join("\n", reasons));
    }

    private void announce(Engine engine, List<Hypervisor> candidates, Progress progress) {
        OnceOnly once = new OnceOnly(home, progress);
        if (engine.hypervisor() instanceof CrossArchitecture
                && !engine.hypervisor().accelerators().contains(Accelerator.KVM)) {
            once.notice("foreign", "VMs of another architecture are emulated: slower, and not a security boundary.");
        } else if (engine.accelerator() == Accelerator.EMULATED) {
            once.notice(
                    "emulation",
                    "KVM does not work here, so the VMs of "
                            + engine.hypervisor().name()
                            + " are emulated: slower, and not a security boundary. \"ramet doctor\" says why.");
        } else if (engine.accelerator() == Accelerator.NATIVE && candidates.size() > 1) {
            once.notice(
                    "sandbox",
                    "KVM does not work here, so VMs are sandboxes of "
                            + engine.hypervisor().name() + ". \"ramet doctor\" says why.");
        }
    }

    /** A verdict holds until the host reboots, or the VMM or the guest changes. The guest is prepared only if it is to be tried. */
    public Availability check(Engine engine, Function<Hypervisor, Guest> guests, boolean afresh, Progress progress) {
        boolean kvm = engine.accelerator() == Accelerator.KVM;
        if (engine.accelerator() == Accelerator.EMULATED && !backends.settings().allow_emulation()) {
            return new Availability.Unavailable(
                    "the settings forbid emulation", "set allow_emulation = true under [vm] in config.toml");
        }
        if (kvm && !(Files.isReadable(KVM) && Files.isWritable(KVM))) {
            return Files.exists(KVM)
                    ? new Availability.Unavailable("no permission for " + KVM, "ramet doctor --fix")
                    : new Availability.Unavailable("there is no " + KVM, kvmFix());
        }
        Guest guest = guests.apply(engine.hypervisor());
        Path file = verdictFile(engine, guest);
        Verdict verdict = (afresh ? Optional.<Verdict>empty() : cached(file))
                .orElseGet(() -> probing.get(() -> (afresh ? Optional.<Verdict>empty() : cached(file))
                        .orElseGet(() -> probe(engine, guest, file, progress))));
        String failure = verdict.failure();
        return failure == null
                ? new Availability.Available()
                : new Availability.Unavailable(
                        failure,
                        kvm ? kvmFix() : "check the guest's settings, or raise boot_timeout under [vm] in config.toml");
    }

    private Verdict probe(Engine engine, Guest guest, Path file, Progress progress) {
        progress.notice("Checking that a guest boots on " + engine.describe());
        boolean kvm = engine.accelerator() == Accelerator.KVM;
        Verdict verdict = boot(
                engine,
                guest,
                Timeouts.seconds(
                        kvm
                                ? backends.settings().kvm_probe_timeout()
                                : backends.settings().boot_timeout()));
        // Emulation has nothing to fall back on, so a failure is worth trying again.
        if (engine.accelerator() == Accelerator.NATIVE && verdict.failure() != null) {
            failedSandboxes.put(file, verdict);
            progress.notice(engine.hypervisor().name() + " does not work here; \"ramet doctor\" says why.");
        } else if (kvm || verdict.failure() == null) {
            failedSandboxes.remove(file);
            try {
                Files.createDirectories(requireNonNull(file.getParent()));
                FORMAT.writeVolatile(file, verdict);
            } catch (IOException | RametException e) {
                progress.notice("The result could not be cached: " + e.getMessage());
            }
        }
        return verdict;
    }

    private Verdict boot(Engine engine, Guest guest, Duration deadline) {
        Path folder = clearFolder();
        try (Undo undo = new Undo()) {
            undo.add(this::clearFolder);
            Files.createDirectories(folder);
            Files.write(folder.resolve("image"), new byte[DRIVE_BYTES]);
            Files.write(folder.resolve("disk"), new byte[DRIVE_BYTES]);
            Disk disk = new Disk(DRIVE_BYTES, List.of(new Disk.Layer("disk", DiskFormat.RAW)));
            MachineSpec spec = MachineSpec.plain(folder, engine.accelerator(), 1, MEMORY_MIB, "image", disk);
            Keeper keeper = launcher.launchAlone(
                    spec, engine.hypervisor(), _ -> engine.hypervisor().boot(spec, guest));
            undo.add(keeper::killAndWait);
            try (GuestLink link = new GuestLink(engine.hypervisor().machine(spec, keeper.vmmPid())::openLink)) {
                keeper.whenGone(link::close);
                if (engine.hypervisor() instanceof Sandboxing sandbox) {
                    sandbox.start(spec, keeper.vmmPid());
                }
                link.awaitWelcome(deadline);
                return new Verdict(null);
            } catch (RametException e) {
                Cancellation.rethrowIfCancelled(e);
                Postmortem found = Postmortem.of(folder);
                return new Verdict((keeper.awaitGone(Duration.ofMillis(500))
                                ? found.cause()
                                : e.getCause() instanceof IOException
                                        ? e.getMessage()
                                        : "the guest did not boot within " + deadline.toSeconds() + " s")
                        + found.details());
            }
        } catch (IOException e) {
            throw RametException.cannot("prepare the boot probe", e);
        }
    }

    private Path clearFolder() {
        Path folder = home.state().resolve("probe");
        try {
            Keeper.sweep(folder);
            return folder;
        } catch (IOException e) {
            throw RametException.cannot("clear " + folder, e);
        }
    }

    private Optional<Verdict> cached(Path file) {
        try {
            return Optional.ofNullable(failedSandboxes.get(file)).or(() -> Optional.of(FORMAT.read(file)));
        } catch (RametException e) {
            return Optional.empty();
        }
    }

    private Path verdictFile(Engine engine, Guest guest) {
        String key = String.join(
                "\n",
                ProcFiles.bootId(),
                engine.describe(),
                engine.hypervisor().fingerprint(),
                guest.digest(),
                guest.bootArguments().toString(),
                "" + Timeouts.seconds(backends.settings().kvm_probe_timeout()));
        return home.cache().resolve("probes").resolve(Digests.hex(Digests.of(key.getBytes(UTF_8))) + ".json");
    }

    private static String kvmFix() {
        if (HostCpu.get().showsNoVirtualization()) {
            return "the processor shows no vmx or svm: turn virtualization on in the firmware, or nested virtualization for this cloud VM";
        }
        if (Files.exists(KVM)) {
            return "if the host is only slow, raise kvm_probe_timeout under [vm] in config.toml";
        }
        return Architecture.HOST == Architecture.ARM64
                ? "Linux was not started in the processor's hypervisor mode: turn nested virtualization on for this VM"
                : "sudo modprobe " + (HostCpu.get().features().contains("vmx") ? "kvm_intel" : "kvm_amd");
    }
}
