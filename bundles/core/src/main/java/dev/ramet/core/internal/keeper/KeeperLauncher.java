package dev.ramet.core.internal.keeper;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.process.Program;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.confinement.ServedDisks;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Starts keepers. */
@Component(service = KeeperLauncher.class)
public final class KeeperLauncher {
    private static final Duration DEADLINE = Timeouts.seconds(60);

    /** What Linux says last. */
    private static final List<String> LAST_WORDS = List.of(
            "reboot: System halted",
            "System halted instead",
            "reboot: Power down",
            Postmortem.RESTART,
            "---[ end Kernel panic");

    private final Home home;
    private final Confinement confinement;

    @Activate
    public KeeperLauncher(@Reference Home home, @Reference Confinement confinement) {
        this.home = home;
        this.confinement = confinement;
    }

    /** Once the keeper has gone, or if this fails, {@link Keeper#release} gives back the rest. */
    public Keeper launch(
            MachineSpec spec,
            Set<DiskFormat> formats,
            List<Integer> processors,
            Function<MachineSpec, Vmm> describe,
            List<PciDevice> devices,
            Wiring wiring,
            Optional<Duration> pageWait,
            Keeper.Role role) {
        Path folder = spec.folder();
        Confinement.Confined confined = confinement.confine(
                new ServedDisks(spec, formats), processors, describe.andThen(vmm -> granted(vmm, devices)));
        Vmm vmm = confined.vmm();
        List<String> plan = new ArrayList<>(confined.plan());
        LAST_WORDS.forEach(words -> plan.addAll(List.of("last-words", words)));
        plan.addAll(
                switch (role) {
                    case WANTED -> List.of();
                    case SPARE -> List.of("spare");
                    case SPARE_AT_LOW_PRIORITY -> List.of("spare", "low-priority");
                });
        if (vmm.tap() == Vmm.TapAccess.BY_NAME) {
            plan.add("tap-by-name");
        }
        addProgram(plan, "vmm", vmm.program());
        addProgram(plan, "restart", restartDaemon());
        vmm.sockets().forEach(socket -> plan.addAll(List.of("socket", socket)));
        vmm.files().forEach(file -> plan.addAll(List.of("file", file.toString())));
        pageWait.ifPresent(wait -> plan.addAll(List.of("pages", "" + wait.toSeconds())));
        Optional.ofNullable(vmm.companion()).ifPresent(companion -> {
            addProgram(plan, "companion", companion.program());
            plan.addAll(List.of("" + companion.socketPairs(), companion.listener()));
        });
        if (spec.accelerator() == Accelerator.NATIVE) {
            plan.add("traces");
        }
        addNetwork(plan, wiring);
        for (Drive drive : spec.drives()) {
            String file = drive.disk().top().file();
            // A pool makes an anonymous volume as a plain file, which other VMs can name later.
            if (!drive.readOnly() || Files.isSymbolicLink(folder.resolve(file))) {
                plan.addAll(List.of(drive.readOnly() ? "lock-shared" : "lock-exclusive", file));
            }
        }
        devices.forEach(device ->
                plan.addAll(List.of("pin-memory", "lock-shared", device.lock().toString())));
        HostTool keeper = new HostTool(home.libexec().resolve("ramet-keeper").toString(), "ramet");
        ProcessBuilder command = keeper.command(plan.toArray(String[]::new)).directory(folder.toFile());
        command.environment().clear();
        try (Undo undo = new Undo()) {
            undo.add(() -> Keeper.find(folder).ifPresent(Keeper::killAndWait));
            // A keeper that is killed as it starts cannot wait for its VMM to end, and nobody else could.
            Keeper started = Uninterruptible.get(() -> {
                String complaint = keeper.run(command, DEADLINE);
                return Keeper.find(folder)
                        .orElseThrow(() -> new RametException("the VM could not be started: " + complaint
                                + Postmortem.of(folder).details()));
            });
            undo.keep();
            return started;
        }
    }

    /** The same for a machine that is no VM: it has no network or devices, and ends with the daemon. */
    public Keeper launchAlone(MachineSpec spec, Hypervisor hypervisor, Function<MachineSpec, Vmm> describe) {
        return launch(
                spec,
                hypervisor.diskFormats(),
                List.of(),
                describe,
                List.of(),
                Wiring.NONE,
                Optional.empty(),
                Keeper.Role.SPARE);
    }

    private static Vmm granted(Vmm vmm, List<PciDevice> devices) {
        return vmm.withGrants(
                Stream.concat(vmm.grants().stream(), devices.stream().flatMap(device -> device.grants().stream()))
                        .toList());
    }

    public static void addNetwork(List<String> plan, Wiring wiring) {
        if (wiring.inVmm()) {
            plan.add("host-network");
            return;
        }
        for (int index = 0; index < wiring.interfaces().size(); index++) {
            GuestInterface nic = wiring.interfaces().get(index);
            String mac = GuestInterface.macTextOf(nic.gateway());
            plan.addAll(List.of(
                    "tap",
                    Cards.tap(index),
                    mac,
                    "" + nic.gateway(),
                    "" + nic.subnet().prefixLength(),
                    "" + wiring.mtu()));
        }
        wiring.sysctls().forEach((path, value) -> plan.addAll(List.of("sysctl", "/proc/sys/net/" + path, value)));
        for (Uplink.Helper helper : wiring.helpers()) {
            addProgram(plan, helper.insideNamespaces() ? "helper-inside" : "helper", helper.program());
            if (helper.equals(wiring.guard())) {
                plan.add("guard");
            }
        }
    }

    private Program restartDaemon() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.put("RAMET_HOME", home.state().toString());
        environment.put("RAMET_CACHE", home.cache().toString());
        return new Program(
                List.of(home.libexec().resolveSibling("bin/ramet").toString(), "daemon", "start"), environment);
    }

    public static void addProgram(List<String> plan, String role, Program program) {
        plan.addAll(List.of(role, "" + program.command().size()));
        plan.addAll(program.command());
        plan.add("" + program.environment().size());
        program.environment().forEach((name, value) -> plan.add(name + "=" + value));
    }
}
