package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Undo;
import dev.ramet.support.service.ClusterSweeps;
import dev.ramet.support.service.Kubernetes;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command of the pods that {@code sim run --kubernetes} starts. */
@Command(hidden = true, description = "Run one batch of a sweep's seeds, and push the results.")
public final class PodSweep implements Verb {
    @Option(names = "--snapshot", required = true, description = "The reference of the system's snapshot.")
    private String snapshot = "";

    @Option(names = "--batches", required = true, description = "How many the sweep has.")
    private int batches;

    @Mixin
    private FetchOptions fetching = new FetchOptions();

    @Parameters(paramLabel = "REF", description = "The reference of the sweep's order.")
    private String order = "";

    @Override
    public @Nullable Object call(Invocation invocation) {
        Map<String, String> variables = invocation.client().environment();
        String job = variables.getOrDefault(Kubernetes.JOB_VARIABLE, "");
        String index = variables.getOrDefault(Kubernetes.INDEX_VARIABLE, "");
        if (job.isEmpty() || !index.matches("[0-9]{1,6}") || Integer.parseInt(index) >= batches) {
            throw RametException.invalid("this runs only in the pods of \"ramet sim run --kubernetes\"");
        }
        try (Undo afterwards = new Undo()) {
            invocation
                    .services()
                    .clusterSweeps()
                    .run(
                            new ClusterSweeps.Batch(order, job, Integer.parseInt(index), batches),
                            fetching.fetch(snapshot, afterwards, invocation).tag(),
                            invocation.caller());
        }
        return null;
    }
}
