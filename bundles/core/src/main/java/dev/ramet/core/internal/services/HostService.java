package dev.ramet.core.internal.services;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Plugin;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.host.Examining;
import dev.ramet.api.host.Finding;
import dev.ramet.api.host.Finding.Verdict;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Installable;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.PluginInfo;
import dev.ramet.api.storage.EncryptedStoreMaking;
import dev.ramet.api.storage.StoreMaking;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.BootProbe;
import dev.ramet.core.internal.host.Choice;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.host.PluginFolder;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.support.Cancellation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Behind {@code doctor}, {@code setup} and {@code plugins}. */
@Component
public final class HostService implements Host {
    private final Backends backends;
    private final BootProbe probe;
    private final PluginFolder folder;
    private final Confinement confinement;
    private final NetworkPlanner planner;

    @Activate
    public HostService(
            @Reference Backends backends,
            @Reference BootProbe probe,
            @Reference Confinement confinement,
            @Reference PluginFolder folder,
            @Reference NetworkPlanner planner) {
        this.planner = planner;
        this.folder = folder;
        this.confinement = confinement;
        this.backends = backends;
        this.probe = probe;
    }

    @Override
    public List<PluginInfo> plugins() {
        // Listing them activates them, and so comes before the search for those that fail to start.
        List<PluginInfo> registered = backends.all().stream()
                .flatMap(choice -> choice.ranked().stream().map(plugin -> describe(choice.kind(), plugin)))
                .toList();
        return Stream.concat(registered.stream(), folder.faults().stream()).toList();
    }

    @Override
    public List<Finding> examine(Progress progress) {
        List<Finding> findings = new ArrayList<>();
        planner.forgetTrials();
        backends.all().forEach(choice -> findings.addAll(examine(choice)));
        folder.faults()
                .forEach(jar -> findings.add(new Finding(
                        "plug-in " + jar.name(), Verdict.LIMITED, String.valueOf(jar.reason()), "mend or delete it")));
        try {
            findings.addAll(confinement.examine());
            findings.add(
                    describe(backends.profiles().choose(VmSpec.Backends.AUTO).prepare(progress)));
            List<Engine> engines = Engine.of(backends.hypervisors().candidates(VmSpec.Backends.AUTO));
            List<Availability> results = engines.stream()
                    .map(engine -> probe.check(engine, guests(VmSpec.Backends.AUTO, progress), true, progress))
                    .toList();
            boolean anyWorks = results.stream().anyMatch(Availability.Available.class::isInstance);
            for (int index = 0; index < engines.size(); index++) {
                findings.add(finding(
                        engines.get(index).describe(), results.get(index), describe(engines.get(index)), !anyWorks));
            }
        } catch (RametException e) {
            String[] parts = String.valueOf(e.getMessage()).split("\nFix: ", 2);
            findings.add(new Finding("booting a guest", Verdict.BROKEN, parts[0], parts.length > 1 ? parts[1] : null));
        }
        return findings;
    }

    @Override
    public List<Finding> setUp(String profile, String hypervisor, Caller caller) {
        Progress progress = caller.progress();
        backends.hypervisors().demanded(hypervisor).ifPresent(plugin -> {
            if (plugin instanceof Installable installable
                    && plugin.availability() instanceof Availability.Unavailable) {
                installable.install(caller);
            }
        });
        Function<Hypervisor, Guest> guests = guests(profile, progress);
        boolean isLeftToRamet =
                backends.hypervisors().demanded(hypervisor).isEmpty() && profile.equals(VmSpec.Backends.AUTO);
        if (isLeftToRamet && !hasKvm(guests, progress)) {
            installSandboxes(caller);
        }
        List<Hypervisor> candidates = backends.hypervisors().candidates(hypervisor).stream()
                .filter(one -> profile.equals(VmSpec.Backends.AUTO) || !(one instanceof Sandboxing))
                .toList();
        Engine engine = probe.choose(candidates, guests, progress);
        // Whatever a sandbox cannot run needs the guest too.
        Guest guest = isLeftToRamet
                ? backends.profiles().choose(profile).prepare(progress)
                : guests.apply(engine.hypervisor());
        return List.of(describe(guest), new Finding(engine.describe(), Verdict.OK, describe(engine), null));
    }

    private Function<Hypervisor, Guest> guests(String profile, Progress progress) {
        return hypervisor -> backends.guestFor(
                hypervisor,
                VmSpec.Machine.DEFAULTS.withBackends(VmSpec.Backends.DEFAULTS.withProfile(profile)),
                progress);
    }

    private boolean hasKvm(Function<Hypervisor, Guest> guests, Progress progress) {
        return Engine.of(backends.hypervisors().ranked()).stream()
                .filter(engine -> engine.accelerator() == Accelerator.KVM
                        && engine.hypervisor().availability() instanceof Availability.Available)
                .anyMatch(engine -> probe.check(engine, guests, false, progress) instanceof Availability.Available);
    }

    /** Where none can be had, the emulator remains. */
    private void installSandboxes(Caller caller) {
        for (Hypervisor hypervisor : backends.hypervisors().ranked()) {
            if (hypervisor instanceof Sandboxing
                    && hypervisor instanceof Installable installable
                    && hypervisor.availability() instanceof Availability.Unavailable) {
                try {
                    installable.install(caller);
                } catch (RametException e) {
                    Cancellation.rethrowIfCancelled(e);
                    caller.progress().notice("Doing without " + hypervisor.name() + ": " + e.getMessage());
                }
            }
        }
    }

    @Override
    public Finding makeStore(Path folder, long bytes) {
        return storageThatMakes("a store", StoreMaking.class).makeStore(folder, bytes);
    }

    @Override
    public Finding makeEncryptedStore(Path folder, long bytes, Path keyFile) {
        return storageThatMakes("an encrypted store", EncryptedStoreMaking.class)
                .makeEncryptedStore(folder, bytes, keyFile);
    }

    private <T> T storageThatMakes(String what, Class<T> ability) {
        return backends.storages().ranked().stream()
                .filter(ability::isInstance)
                .map(ability::cast)
                .findFirst()
                .orElseThrow(() ->
                        RametException.unavailable("no running bundle can make " + what + "; see \"ramet plugins\""));
    }

    private List<Finding> examine(Choice<?> choice) {
        // A host with no GPU lacks nothing.
        boolean optional = choice.kind().equals(backends.devices().kind());
        boolean defaultWorks = optional
                || works(
                        choice.kind().equals(backends.networks().kind())
                                ? () -> planner.choose(
                                        VmSpec.Backends.AUTO, NetworkSpec.PLAIN, List.of(), Progress.SILENT)
                                : () -> choice.choose(VmSpec.Backends.AUTO));
        if (choice.ranked().isEmpty() && !optional) {
            return List.of(new Finding(choice.kind(), Verdict.BROKEN, "no bundle provides one", "ramet shell lb"));
        }
        return choice.ranked().stream()
                .flatMap(plugin -> {
                    Availability found = availability(plugin);
                    Stream<Finding> more = found instanceof Availability.Available && plugin instanceof Examining able
                            ? able.examine().stream()
                            : Stream.empty();
                    return Stream.concat(
                            Stream.of(finding(choice.kind() + " " + plugin.name(), found, "available", !defaultWorks)),
                            more);
                })
                .toList();
    }

    private Availability availability(Plugin plugin) {
        return plugin instanceof NetworkMode mode ? planner.availability(mode) : plugin.availability();
    }

    private static boolean works(Runnable choosing) {
        try {
            choosing.run();
            return true;
        } catch (RametException e) {
            return false;
        }
    }

    private static Finding finding(String subject, Availability availability, String whenAvailable, boolean essential) {
        return availability instanceof Availability.Unavailable(String reason, String fix)
                ? new Finding(subject, essential ? Verdict.BROKEN : Verdict.LIMITED, reason, fix)
                : new Finding(subject, Verdict.OK, whenAvailable, null);
    }

    private static Finding describe(Guest guest) {
        return new Finding("guest", Verdict.OK, "Linux " + guest.release(), null);
    }

    private static String describe(Engine engine) {
        return "version " + engine.hypervisor().version() + " boots the guest"
                + (engine.accelerator() == Accelerator.EMULATED ? "; emulation is not a security boundary" : "");
    }

    private PluginInfo describe(String kind, Plugin plugin) {
        Bundle bundle = FrameworkUtil.getBundle(plugin.getClass());
        String reason = availability(plugin) instanceof Availability.Unavailable(String cause, String fix)
                ? cause + "; fix: " + fix
                : null;
        return new PluginInfo(
                kind,
                plugin.name(),
                bundle == null ? "" : bundle.getSymbolicName(),
                bundle == null ? "" : bundle.getVersion().toString(),
                reason == null,
                reason);
    }
}
