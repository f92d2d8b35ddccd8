package dev.ramet.core.internal.confinement;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.support.Folders;
import dev.ramet.support.Mutex;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** Confines every VMM as far as the host allows. */
@Component(service = Confinement.class, configurationPid = "ramet.confinement")
@Designate(ocd = ConfinementSettings.class)
public final class Confinement {
    /** A VMM, and the keeper's words that confine it. */
    public record Confined(Vmm vmm, List<String> plan) {}

    /** The disk server is tried when it is first needed. */
    private record Examined(
            ConfinementSettings settings, Allowance allowance, AtomicReference<@Nullable Availability> diskServer) {}

    private final Home home;
    private final Mutex examining = new Mutex();
    private volatile ConfinementSettings settings;
    private volatile @Nullable Examined examined;
    private volatile boolean tapsWork;

    @Activate
    public Confinement(@Reference Home home, ConfinementSettings settings) {
        this.home = home;
        this.settings = settings;
    }

    @Modified
    void configure(ConfinementSettings changed) {
        settings = changed;
    }

    /** Refuses if a required part is missing, and names each other missing one once for this home. */
    public void check(Progress progress) {
        require()
                .allowance()
                .shortfalls()
                .forEach((part, shortfall) -> new OnceOnly(home, progress)
                        .notice("confinement-" + part.word(), shortfall.reason() + ". \"ramet doctor\" has the fix."));
    }

    /** Whether a VM can have namespaces with a tap. A refusal is tried again, since the user may have mended it. */
    public Availability taps() {
        Availability found = tapsWork ? new Availability.Available() : examining.get(() -> Allowance.tryTap(home));
        tapsWork = found instanceof Availability.Available;
        return found;
    }

    /** Whether a VMM can be given {@link ServedDisks}. */
    public Availability diskServer() {
        Examined now = examined(false);
        return examining.get(() -> requireNonNull(now.diskServer()
                .updateAndGet(known -> known != null ? known : now.allowance().tryDiskServer(home))));
    }

    public static void requireProcessors(List<Integer> processors) {
        for (int processor : processors) {
            if (!OwnProcess.mayRunOn(processor)) {
                throw RametException.invalid("a VM cannot be pinned to processor " + processor + "; Ramet may use "
                        + OwnProcess.allowedProcessors());
            }
        }
    }

    /** Tries each part afresh. */
    public List<Finding> examine() {
        Examined now = examined(true);
        Set<Part> required = required(now.settings());
        return Stream.of(Part.values())
                .map(part -> {
                    String subject = "confinement " + part.word();
                    Availability.Unavailable shortfall =
                            now.allowance().shortfalls().get(part);
                    return shortfall == null
                            ? new Finding(subject, Finding.Verdict.OK, part.promise, null)
                            : new Finding(
                                    subject,
                                    required.contains(part) ? Finding.Verdict.BROKEN : Finding.Verdict.LIMITED,
                                    shortfall.reason(),
                                    shortfall.fix());
                })
                .toList();
    }

    /** Makes the VMM's own folder, has {@code command} prepare the rest, and makes the cgroup. See {@link #release}. */
    public Confined confine(ServedDisks disks, List<Integer> processors, Function<MachineSpec, Vmm> command) {
        Examined now = require();
        if (!disks.isEmpty()) {
            diskServer().require();
        }
        MachineSpec spec = disks.asTheVmmSeesIt();
        requireProcessors(processors);
        Jail jail = new Jail(spec, now.allowance().vmmId());
        try {
            release(spec.folder());
            jail.makeOwnFolder();
            Vmm vmm = disks.withoutTheirGrants(command.apply(spec));
            List<String> plan = new ArrayList<>(disks.plan());
            if (now.allowance().jailed()) {
                plan.addAll(jail.plan(vmm, List.of(now.settings().readable())));
            }
            if (now.allowance().cgroups().isPresent()) {
                Cgroups cgroups = now.allowance().cgroups().get();
                Path cgroup = cgroups.create(spec.folder());
                cgroups.limit(cgroup, spec, processors, now.settings());
                plan.addAll(List.of("cgroup", cgroup.toString()));
            }
            processors.forEach(processor -> plan.addAll(List.of("processor", "" + processor)));
            return new Confined(vmm, plan);
        } catch (IOException e) {
            throw RametException.cannot("confine the VMM", e);
        }
    }

    /** Gives back what a VMM that has ended was given. */
    public static void release(Path folder) throws IOException {
        Cgroups.release(folder);
        Loans.release(folder);
        ServedDisks.release(folder);
        Folders.delete(folder.resolve(Vmm.OWN_FOLDER));
    }

    private Examined require() {
        Examined now = examined(false);
        for (Part part : required(now.settings())) {
            Availability.Unavailable shortfall = now.allowance().shortfalls().get(part);
            if (shortfall != null) {
                throw RametException.unavailable("[confinement] in config.toml requires %s, but %s\nFix: %s"
                        .formatted(part.word(), shortfall.reason(), shortfall.fix()));
            }
        }
        return now;
    }

    private static Set<Part> required(ConfinementSettings settings) {
        return Stream.of(settings.require()).map(Part::named).collect(Collectors.toCollection(TreeSet::new));
    }

    @SuppressWarnings("ReferenceEquality")
    private Examined examined(boolean afresh) {
        Supplier<Optional<Examined>> known =
                () -> Optional.ofNullable(examined).filter(last -> !afresh && last.settings() == settings);
        return known.get().orElseGet(() -> examining.get(() -> known.get().orElseGet(this::examineNow)));
    }

    private Examined examineNow() {
        ConfinementSettings current = settings;
        Examined now = new Examined(current, Allowance.find(home, current), new AtomicReference<>());
        examined = now;
        return now;
    }
}
