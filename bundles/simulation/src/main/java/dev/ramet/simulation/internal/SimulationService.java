package dev.ramet.simulation.internal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachines;
import dev.ramet.api.group.Groups;
import dev.ramet.api.network.Authorities;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.service.Vms;
import dev.ramet.api.sim.Check;
import dev.ramet.api.sim.Driver;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.simulation.internal.cluster.Order;
import dev.ramet.simulation.internal.cluster.Parcels;
import dev.ramet.simulation.internal.cluster.Repository;
import dev.ramet.simulation.internal.exact.Debugger;
import dev.ramet.simulation.internal.exact.ExactPreparation;
import dev.ramet.simulation.internal.exact.ExactSystem;
import dev.ramet.simulation.internal.exact.Explorer;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.simulation.internal.run.Harness;
import dev.ramet.simulation.internal.run.Plugins;
import dev.ramet.simulation.internal.run.Preparation;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import dev.ramet.support.LazyReferences;
import dev.ramet.support.Mutex;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Artifacts;
import dev.ramet.support.service.ClusterSweeps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Simulations, as front ends see them. */
@Component(
        reference =
                @Reference(
                        name = "Authorities",
                        service = Authorities.class,
                        bind = "changed",
                        unbind = "changed",
                        cardinality = ReferenceCardinality.OPTIONAL,
                        policy = ReferencePolicy.DYNAMIC))
public final class SimulationService implements Simulations, ClusterSweeps {
    private final Groups groups;
    private final Vms vms;
    private final Snapshots snapshots;
    private final Networks networks;
    private final Events events;
    private final ExactMachines machines;
    private final LazyReferences references;
    private final Path scratch;
    private final Mutex preparing = new Mutex();

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Artifacts registry;

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private final List<FaultFamily> families = new CopyOnWriteArrayList<>();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private final List<Driver> drivers = new CopyOnWriteArrayList<>();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private final List<Check> checks = new CopyOnWriteArrayList<>();

    /** The built-in faults are registered by being asked for. */
    @Activate
    public SimulationService(
            ComponentContext context,
            @Reference Home home,
            @Reference Groups groups,
            @Reference Vms vms,
            @Reference Snapshots snapshots,
            @Reference Networks networks,
            @Reference Events events,
            @Reference ExactMachines machines,
            @Reference @SuppressWarnings("unused") BuiltInFaults builtIn)
            throws IOException {
        scratch = home.state().resolve("sweeps");
        Folders.delete(scratch);
        references = new LazyReferences(context::locateService);
        this.groups = groups;
        this.vms = vms;
        this.snapshots = snapshots;
        this.networks = networks;
        this.events = events;
        this.machines = machines;
    }

    void changed(ServiceReference<?> service) {
        references.changed();
    }

    @Override
    public String prepare(Path file, Caller caller) {
        return runner(file, null, VmSpec.Backends.AUTO, false, caller).snapshot();
    }

    @Override
    public String prepareExact(Path file, Caller caller) {
        return runner(file, null, VmSpec.Backends.AUTO, true, caller).snapshot();
    }

    @Override
    public String plan(Path file, long seed, Caller caller) {
        Plan plan = Plan.of(read(file, caller).scenario(), seed);
        // One fault, operation or route to a line.
        return Json.MAPPER
                .<ObjectNode>valueToTree(plan)
                .<ObjectNode>without("branches")
                .propertyStream()
                .map(field -> "  \"" + field.getKey() + "\": "
                        + (field.getValue().isEmpty()
                                ? field.getValue().toString()
                                : field.getValue()
                                        .valueStream()
                                        .map(item -> "    " + item)
                                        .collect(Collectors.joining(",\n", "[\n", "\n  ]"))))
                .collect(Collectors.joining(",\n", "{\n", "\n}\n"));
    }

    @Override
    public List<SeedResult> run(Sweep asked, Caller caller) {
        Sweep sweep = placed(asked, caller);
        SweepRun run = new SweepRun(runner(read(sweep.file(), caller), sweep, caller), sweep);
        return run.run(run::runHere);
    }

    @Override
    public List<SeedResult> run(Sweep asked, Cluster cluster, Caller caller) {
        Sweep sweep = placed(asked, caller);
        // What can be refused is refused before the snapshot is prepared.
        Repository.parse(cluster.repository());
        SimFile file = read(sweep.file(), caller);
        Order order = order(file, sweep);
        cluster.kubernetes().requireAccess(cluster.pods(), caller);
        Runner runner = runner(file, sweep, caller);
        return new SweepRun(runner, sweep).run(new JobRun(runner, sweep, order, cluster, parcels(caller)));
    }

    @Override
    public String describe(Sweep asked, Cluster cluster, Caller caller) {
        Sweep sweep = placed(asked, caller);
        String id = order(read(sweep.file(), caller), sweep).id("");
        String snapshot = Repository.parse(cluster.repository()).snapshot(id);
        return cluster.kubernetes().describe(JobRun.plan(sweep, cluster, id, snapshot, List.of()));
    }

    @Override
    public void run(Batch batch, String snapshot, Caller caller) {
        String results = Repository.holding(batch.order()).results(batch.job(), batch.index());
        Parcels parcels = parcels(caller);
        try (Undo cleanUp = new Undo()) {
            Path folder = parcels.newFolder(cleanUp);
            Order order = parcels.pullOrder(batch.order(), folder);
            Runner runner = runner(
                    order.file(folder, List.copyOf(families)), snapshot, order.memoryMode(), order.exact(), caller);
            new BatchRun(runner, parcels, results, parcels.newFolder(cleanUp))
                    .run(order.batch(batch.index(), batch.count()));
        }
    }

    private static Order order(SimFile file, Sweep sweep) {
        if (sweep.seeds().isEmpty()) {
            throw RametException.invalid("there is no seed to run");
        }
        if (sweep.exact()) {
            ExactPreparation.requireExact(file.scenario());
        }
        return Order.of(file, sweep);
    }

    private Parcels parcels(Caller caller) {
        return new Parcels(Artifacts.require(registry), scratch, caller);
    }

    private static Sweep placed(Sweep sweep, Caller caller) {
        requireJobs(sweep.jobs());
        if (sweep.exact() && !sweep.memoryMode().equals(VmSpec.Backends.AUTO)) {
            throw RametException.invalid(
                    "--memory-mode does not go with --exact, whose machine always maps its snapshot");
        }
        return new Sweep(
                sweep.file(),
                sweep.seeds().stream().distinct().toList(),
                sweep.snapshot(),
                sweep.jobs(),
                sweep.memoryMode(),
                caller.directory().resolve(sweep.out()).normalize(),
                sweep.exact());
    }

    @Override
    public List<SeedResult> explore(Search search, Caller caller) {
        requireJobs(search.jobs());
        Runner runner = runner(search.file(), search.snapshot(), VmSpec.Backends.AUTO, true, caller);
        RunFolder out = new RunFolder(caller.directory().resolve(search.out()).normalize());
        List<SeedResult> finds = new Explorer(requireNonNull(runner.exact()), search, out, runner::subject).run();
        out.report(runner.file().system().name(), finds);
        return finds;
    }

    @Override
    public Attachment debug(Path manifest, Duration at, @Nullable String service, ProcessSpec process, Caller caller) {
        Path path = caller.directory().resolve(manifest).normalize();
        RunManifest earlier = RunFolder.read(path);
        if (earlier.subject().exact() == null) {
            throw RametException.invalid(
                    "that run was not exact, so none of its moments can be had again; run its seed with --exact");
        }
        Runner runner = runnerFor(earlier, path, null, caller);
        if (!runner.isAsIn(earlier.subject())) {
            throw RametException.conflict("that run's moments need its snapshot %s and its x-ramet-sim as they were"
                    .formatted(earlier.subject().snapshot()));
        }
        return new Debugger(requireNonNull(runner.exact()), earlier.plan(), at).attach(service, process);
    }

    @Override
    public SeedResult replay(Path manifest, @Nullable Path file, Caller caller) {
        Path path = caller.directory().resolve(manifest).normalize();
        RunManifest earlier = RunFolder.read(path);
        return runnerFor(earlier, path, file, caller).replay(earlier, requireNonNull(path.getParent()));
    }

    @Override
    public SeedResult shrink(Path manifest, int tries, Caller caller) {
        Path path = caller.directory().resolve(manifest).normalize();
        RunManifest earlier = RunFolder.read(path);
        if (earlier.violations().isEmpty() || tries < 1) {
            throw RametException.invalid(
                    tries < 1
                            ? "--tries must be at least 1"
                            : "that run violated no property, so there is nothing to shrink");
        }
        return new ShrinkRun(runnerFor(earlier, path, null, caller), earlier, path, tries).run();
    }

    /** The bundle that has the authorities is activated only by the first world with HTTPS. */
    private Authorities authorities() {
        return references.await(Authorities.class, "authority");
    }

    private static void requireJobs(int jobs) {
        if (jobs < 1) {
            throw RametException.invalid("-j must be at least 1");
        }
    }

    private Runner runnerFor(RunManifest earlier, Path manifest, @Nullable Path otherFile, Caller caller) {
        RunManifest.Subject subject = earlier.subject();
        // An exact run's own snapshot may have been imported, and perhaps under another tag.
        String own = subject.exact() == null
                ? null
                : machines.snapshots().stream()
                        .filter(snapshot -> snapshot.id().equals(subject.exact()))
                        .map(snapshot -> snapshot.info().name())
                        .findFirst()
                        .orElse(null);
        Runner runner = runner(
                otherFile == null ? manifest.resolveSibling(subject.file()).normalize() : otherFile,
                otherFile != null ? null : own == null && subject.pinned() ? subject.snapshot() : own,
                subject.memoryMode(),
                subject.exact() != null,
                caller);
        if (otherFile == null && !runner.isAsIn(subject)) {
            runner.say(
                    own == null && subject.exact() != null
                            ? "That run's own snapshot is not here, so this is not the same run. \"ramet group export\" and \"import\" bring it."
                            : "The file or the system has changed since that run. Its schedule is used as it was.");
        }
        return runner;
    }

    private SimFile read(Path path, Caller caller) {
        return SimFile.read(caller.directory().resolve(path), List.copyOf(families), caller);
    }

    private Runner runner(SimFile file, Sweep sweep, Caller caller) {
        return runner(file, sweep.snapshot(), sweep.memoryMode(), sweep.exact(), caller);
    }

    private Runner runner(Path path, @Nullable String snapshot, String memoryMode, boolean exact, Caller caller) {
        return runner(read(path, caller), snapshot, memoryMode, exact, caller);
    }

    private Runner runner(SimFile file, @Nullable String snapshot, String memoryMode, boolean exact, Caller caller) {
        Plugins plugins = new Plugins(List.copyOf(families), List.copyOf(drivers), List.copyOf(checks));
        plugins.requireAllOf(file.scenario());
        Harness harness =
                new Harness(groups, vms, snapshots, networks, events, machines, this::authorities, plugins, caller);
        if (exact) {
            ExactPreparation.requireExact(file.scenario());
            ExactPreparation preparation = new ExactPreparation(harness, file);
            ExactSystem system = ExactSystem.of(
                    harness,
                    file,
                    snapshot != null ? preparation.given(snapshot) : preparing.get(preparation::snapshot));
            return new Runner(harness, file, system.tag(), snapshot != null, memoryMode, system.tls(), system);
        }
        plugins.firstThat(FaultFamily::needsExactRun, file.scenario()).ifPresent(fault -> {
            throw RametException.unsupported(fault + " needs an exact run; add --exact");
        });
        Preparation preparation = new Preparation(harness, file);
        Optional.ofNullable(snapshot).ifPresent(preparation::requireUsable);
        String tag = snapshot != null ? snapshot : preparing.get(preparation::snapshot);
        return new Runner(harness, file, tag, snapshot != null, memoryMode, preparation.tlsOf(tag), null);
    }
}
