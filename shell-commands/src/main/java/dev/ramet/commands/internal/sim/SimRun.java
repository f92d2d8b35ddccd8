package dev.ramet.commands.internal.sim;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.pod.PodOptions;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.ClusterSweeps;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run seeds, each on a fresh copy of the system. Exits with 1 if a property is violated.",
        footer = {
            "  ramet sim run compose.yaml --seeds 1..20 -j 2",
            "  ramet sim run compose.yaml --seeds 1..10000 -j 200 --kubernetes --registry registry.example/team/sweeps"
        })
public final class SimRun implements Verb {
    @Option(
            names = {"--seeds", "--seed"},
            paramLabel = "A..B",
            required = true,
            description = "Seeds and ranges of them, joined by commas.")
    private String seeds = "";

    @Option(
            names = {"-j", "--jobs"},
            paramLabel = "N",
            description = "How many run side by side; on Kubernetes, how many pods (default: 1).")
    private int jobs = 1;

    @Option(names = "--shard", paramLabel = "I/N", description = "Run only every Nth seed, from the Ith on.")
    private String shard = "1/1";

    @Option(names = "--out", paramLabel = "DIR", description = "Where the results go (default: sim-results).")
    private String out = "sim-results";

    @Option(
            names = "--snapshot",
            paramLabel = "TAG",
            description = "Use this snapshot, as one that was pulled, and prepare none.")
    private @Nullable String snapshot;

    @Option(names = "--memory-mode", paramLabel = "MODE", description = "file, lazy, eager or shared.")
    private String memoryMode = VmSpec.Backends.AUTO;

    @Option(
            names = "--exact",
            description = "Run all services in one deterministic machine, so that a seed repeats to the instruction.")
    private boolean exact;

    @Option(names = "--kubernetes", description = "Run them as a Job in the cluster of the current kubeconfig.")
    private boolean kubernetes;

    @Option(
            names = "--registry",
            paramLabel = "REF",
            description = "With --kubernetes: a repository for the snapshot and the results.")
    private @Nullable String registry;

    @Option(names = "--dry-run", description = "With --kubernetes: print the Job's manifest, and do nothing else.")
    private boolean dryRun;

    @Mixin
    private PodOptions pods = new PodOptions();

    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(paramLabel = "FILE", description = "A Compose file with an x-ramet-sim section, or a project's folder.")
    private String file = "";

    @Override
    public Object call(Invocation invocation) {
        Simulations.Sweep sweep = new Simulations.Sweep(
                invocation.resolve(file),
                Seeds.parse(seeds, shard),
                snapshot,
                jobs,
                memoryMode,
                invocation.resolve(out),
                exact);
        if (!kubernetes) {
            if (registry != null || dryRun || pods.isGiven()) {
                throw RametException.invalid(
                        "--registry, --dry-run and the options for pods go only with --kubernetes");
            }
            return report(invocation.services().simulations().run(sweep, invocation.caller()), invocation);
        }
        if (registry == null) {
            throw RametException.invalid(
                    "--kubernetes needs --registry REF: a repository that you and the pods can read and write");
        }
        ClusterSweeps.Cluster cluster = new ClusterSweeps.Cluster(
                invocation.services().loadKubernetes(), registry, pods.toSettings(registry, invocation));
        ClusterSweeps sweeps = invocation.services().clusterSweeps();
        return dryRun
                ? sweeps.describe(sweep, cluster, invocation.caller()).stripTrailing()
                : report(sweeps.run(sweep, cluster, invocation.caller()), invocation);
    }

    private Listing<SeedResult> report(List<SeedResult> results, Invocation invocation) {
        invocation.progress().notice("The report is " + Path.of(out, "report.html"));
        Results.setStatus(results, invocation);
        return json.apply(Results.table(results, invocation));
    }
}
