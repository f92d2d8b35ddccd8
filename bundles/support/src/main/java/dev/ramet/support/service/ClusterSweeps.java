package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Runs a sweep as a Job, whose pods get all that they need from a registry and leave their results there. */
@ProviderType
public interface ClusterSweeps {
    /**
     * Where a sweep runs.
     *
     * @param repository in a registry that both the caller and the pods can read and write
     */
    record Cluster(Kubernetes kubernetes, String repository, Kubernetes.PodSettings pods) {}

    /**
     * One pod's share of a sweep: every {@code count}th seed, from the one at {@code index} on.
     *
     * @param order the reference of what the sweep's client has pushed
     * @param job the Job's unique id
     */
    record Batch(String order, String job, int index, int count) {}

    /** The Job as YAML. It needs no cluster, registry or snapshot, and so lacks what follows from the snapshot. */
    String describe(Simulations.Sweep sweep, Cluster cluster, Caller caller);

    /** As a local sweep, with {@code jobs} pods at a time. If the same sweep is running in the cluster, it is taken up. */
    List<SeedResult> run(Simulations.Sweep sweep, Cluster cluster, Caller caller);

    /** Runs those seeds of the batch that no earlier pod has reported, on a snapshot in this home, and pushes the results. */
    void run(Batch batch, String snapshot, Caller caller);
}
