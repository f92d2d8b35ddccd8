package dev.ramet.benchmark.internal;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.group.Groups;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.service.Baselines;
import dev.ramet.support.service.Benchmark;
import dev.ramet.support.service.DockerSocket;
import dev.ramet.support.service.HttpServers;
import dev.ramet.support.service.Tenants;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicyOption;

/** Runs the parts that were asked for, and clears up after each. */
@Component
public final class BenchmarkService implements Benchmark {
    private final Services services;
    private final BundleContext bundles;

    @Activate
    public BenchmarkService(
            BundleContext bundles,
            @Reference Home home,
            @Reference Host host,
            @Reference Vms vms,
            @Reference Images images,
            @Reference Snapshots snapshots,
            @Reference Pools pools,
            @Reference Groups groups,
            @Reference Simulations simulations,
            @Reference Baselines baselines,
            @Reference HttpServers servers,
            @Reference Tenants tenants,
            @Reference(cardinality = ReferenceCardinality.OPTIONAL, policyOption = ReferencePolicyOption.GREEDY)
                    @Nullable
                    DockerSocket docker) {
        this.bundles = bundles;
        services = new Services(
                home,
                host,
                vms,
                images,
                snapshots,
                pools,
                groups,
                simulations,
                baselines,
                servers,
                tenants,
                Optional.ofNullable(docker));
    }

    @Override
    public List<Row> run(Request request, Caller caller) {
        Optional<Path> plotFile = Optional.ofNullable(request.plot());
        List<Report> reports = new ArrayList<>();
        try (Rig rig = new Rig(services, caller)) {
            String usual = rig.name("busybox");
            String engine = rig.snapshotBusybox(usual);
            String machine = machineSnapshot(rig, usual);
            for (Part part : request.parts()) {
                for (String source : sourcesFor(part, usual, machine)) {
                    rig.use(services.snapshots().get(source).hypervisor());
                    measure(part, rig, source, request).forEach(report -> reports.add(report.on(rig.engineOf(source))));
                    rig.clear();
                }
            }
            rig.say("Letting the daemon go idle");
            Rig.rest(Duration.ofSeconds(15));
            reports.add(Report.memory("idle daemon, resident, after all this", Memory.residentInDaemon(), 120)
                    .on(engine));
            plotFile.ifPresent(file -> rig.plot.write(file, engine));
        }
        return List.copyOf(reports);
    }

    /** Where the default engine is a sandbox, the emulator stands for the machines. */
    private String machineSnapshot(Rig rig, String usual) {
        SnapshotInfo taken = services.snapshots().get(usual);
        Optional<String> other = rig.hypervisors().stream()
                .filter(name -> !name.equals(taken.hypervisor()))
                .reduce((_, lowest) -> lowest);
        if (taken.accelerator() != Accelerator.NATIVE || other.isEmpty()) {
            return usual;
        }
        rig.snapshotBusybox(rig.name("machine"), "--hypervisor", other.get());
        return rig.name("machine");
    }

    /** Most parts measure a VMM against its own bare baseline. Some cannot choose their engine, and some try each by themselves. */
    private static List<String> sourcesFor(Part part, String usual, String machine) {
        return switch (part) {
            case RUN, EXEC, EGRESS, ENCRYPTED ->
                Stream.of(usual, machine).distinct().toList();
            case WORK, PYTEST, DOCKER, JUNIT, COST, DISK, SNAPSHOT, IMAGES, SHOP, API, LOAD, KUBERNETES ->
                List.of(usual);
            case CLONE, NETWORK, VOLUMES, SCALE, SIZE, START, PROFILES, POSTGRES, DIFF, LAB, SIM, EXACT ->
                List.of(machine);
        };
    }

    private List<Report> measure(Part part, Rig rig, String source, Request request) {
        return switch (part) {
            case WORK ->
                withPostgres(
                        request,
                        WorkBench.SUBJECT,
                        image -> rig.orSkip(WorkBench.SUBJECT, new WorkBench(rig, image, request.runs())::measure));
            case PYTEST ->
                withPostgres(
                        request,
                        PytestBench.SUBJECT,
                        image -> rig.orSkip(PytestBench.SUBJECT, new PytestBench(rig, image, request.runs())::measure));
            case CLONE -> CloneBench.onEveryHypervisor(rig, source, request.runs());
            case RUN ->
                new RunBench(rig, services.snapshots().get(source).accelerator() == Accelerator.NATIVE, request.runs())
                        .measure();
            case COST -> rig.orSkip(CostBench.SUBJECT, new CostBench(rig, bundles, request.runs())::measure);
            case DISK -> new GrowthBench(rig, request.runs()).ofDisks();
            case SNAPSHOT -> new GrowthBench(rig, request.runs()).ofMemory();
            case IMAGES -> rig.orSkip(ImageBench.SUBJECT, new ImageBench(rig, request.runs())::measure);
            case SHOP ->
                request.shop() == null
                        ? List.of(Report.skipped(ShopBench.SUBJECT, "no --shop FILE"))
                        : rig.orSkip(ShopBench.SUBJECT, new ShopBench(rig, request.shop(), request.runs())::measure);
            case DOCKER -> rig.orSkip(DockerBench.SUBJECT, new DockerBench(rig, request.runs())::measure);
            case EXEC -> new ExecBench(rig, source, request.runs()).measure();
            case NETWORK -> new NetworkBench(rig, request.runs()).measure();
            case VOLUMES -> rig.orSkip("volumes", () -> VolumeBench.measure(rig, source, request.runs()));
            case SCALE -> new ScaleBench(rig, source, request.runs()).measure();
            case SIZE -> new SizeBench(rig, request.runs()).measure();
            case START -> List.of(new StartBench(rig, request.runs()).measure());
            case PROFILES -> new ProfileBench(rig).measure();
            case POSTGRES ->
                withPostgres(
                        request,
                        PostgresBench.SUBJECT,
                        image -> new PostgresBench(rig, image, request.runs()).measure());
            case LAB ->
                request.lab() == null
                        ? List.of(Report.skipped(LabBench.SUBJECT, "no --lab FILE"))
                        : new LabBench(rig, request.lab()).measure();
            case SIM ->
                request.sim() == null
                        ? List.of(Report.skipped(SeedBench.SUBJECT, "no --sim FILE"))
                        : new SeedBench(rig, request.sim(), request.runs()).measure();
            case EXACT -> ExactBench.measure(rig, request.runs());
            case API -> new ApiBench(rig, source, request.runs()).measure();
            case LOAD ->
                rig.orSkip(
                        LoadBench.SUBJECT,
                        new LoadBench(rig, services.snapshots().get(source).hypervisor())::measure);
            case EGRESS ->
                withPostgres(
                        request,
                        EgressBench.SUBJECT,
                        image -> rig.orSkip(
                                EgressBench.SUBJECT,
                                new EgressBench(
                                                rig,
                                                services.snapshots().get(source).hypervisor(),
                                                image,
                                                request.runs())::measure));
            case KUBERNETES ->
                withPostgres(
                        request,
                        KubernetesBench.SUBJECT,
                        image -> Optional.ofNullable(request.cluster())
                                .map(cluster -> new KubernetesBench(rig, cluster, image, request.sim(), request.runs()))
                                .map(bench -> rig.orSkip(KubernetesBench.SUBJECT, bench::measure))
                                .orElse(List.of(
                                        Report.skipped(KubernetesBench.SUBJECT, "no --registry REF and --image REF"))));
            case JUNIT ->
                withPostgres(
                        request,
                        JunitBench.SUBJECT,
                        image -> new JunitBench(rig, rig.anywhere(image), request.runs()).measure());
            case ENCRYPTED ->
                rig.orSkip(EncryptedBench.SUBJECT, new EncryptedBench(rig, source, request.runs())::measure);
            case DIFF -> new DiffBench(rig).measure();
        };
    }

    private static List<Report> withPostgres(Request request, String subject, Function<String, List<Report>> measure) {
        return Optional.ofNullable(request.postgres())
                .map(measure)
                .orElseGet(() -> List.of(Report.skipped(subject, "no --postgres IMAGE")));
    }
}
