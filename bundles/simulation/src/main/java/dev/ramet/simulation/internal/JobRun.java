package dev.ramet.simulation.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.simulation.internal.cluster.Order;
import dev.ramet.simulation.internal.cluster.Parcels;
import dev.ramet.simulation.internal.cluster.Repository;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Parallel;
import dev.ramet.support.service.ClusterSweeps.Cluster;
import dev.ramet.support.service.Kubernetes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Has a Job run a sweep's seeds. Each seed belongs to one index, and each index's results are read once, so no seed is counted twice
 * however many pods have run it.
 */
record JobRun(Runner runner, Simulations.Sweep sweep, Order order, Cluster cluster, Parcels parcels)
        implements SweepRun.Seeds {
    /** A lost pod costs at most this many seeds' work, and starting a pod costs little beside them. */
    static final int SEEDS_IN_A_BATCH = 20;

    static final int TRANSFERS_AT_ONCE = 4;

    static Kubernetes.JobPlan plan(
            Simulations.Sweep sweep, Cluster cluster, String id, String snapshot, List<String> parts) {
        int seeds = sweep.seeds().size();
        int count = Math.max(Math.min(sweep.jobs(), seeds), Math.ceilDiv(seeds, SEEDS_IN_A_BATCH));
        List<String> command = List.of(
                "ramet",
                "pod",
                "sweep",
                "--snapshot=" + snapshot,
                "--batches=" + count,
                Repository.parse(cluster.repository()).order(id));
        return new Kubernetes.JobPlan(
                new Kubernetes.PodPlan("ramet-sweep-" + id, cluster.pods(), command, parts),
                count,
                Math.min(sweep.jobs(), count));
    }

    @Override
    public void run(Set<Long> wanted, Consumer<SeedResult> done) {
        Repository repository = Repository.parse(cluster.repository());
        GroupSnapshotInfo snapshot = runner.harness().groups().snapshots().stream()
                .filter(one -> one.name().equals(runner.snapshot()))
                .findFirst()
                .orElseThrow(() -> RametException.conflict("the snapshot " + runner.snapshot() + " has been removed"));
        String identity = snapshot.name() + " " + snapshot.created();
        String id = order.id(identity);
        List<String> parts = sweep.exact() ? List.of() : snapshot.parts();
        Kubernetes.JobPlan plan = plan(sweep, cluster, id, push(repository.snapshot(identity)), parts);
        if (order.fileCount() > 0) {
            runner.say("Pushing %d files of %s, for the commands that run on the host"
                    .formatted(order.fileCount(), runner.file().system().directory()));
        }
        parcels.pushOrder(order, runner.file().system().directory(), repository.order(id));
        try (Kubernetes.Job job =
                cluster.kubernetes().start(plan, runner.harness().caller())) {
            runner.say(
                    "%s the Job %s. It runs on if you leave: this command comes back to it, and \"kubectl delete -n %s job %2$s\" ends it."
                            .formatted(
                                    job.wasFound() ? "Found" : "Started",
                                    plan.pod().name(),
                                    job.namespace()));
            Set<Integer> completed =
                    new Gathering(runner, sweep, order, parcels, repository, job, wanted, done).untilOver();
            job.delete();
            tidy(repository, job, completed, id);
        }
    }

    /** Pushes the snapshot if need be, and returns its reference by digest, with which a pod whose node has it asks the registry nothing. */
    private String push(String reference) {
        try {
            Optional<String> there = parcels.pinned(reference);
            if (there.isPresent()) {
                return there.get();
            }
        } catch (RametException e) {
            // Some registries deny a repository that has yet to be made. The push names any other cause.
            Cancellation.rethrowIfCancelled(e);
        }
        runner.harness()
                .groups()
                .push(runner.snapshot(), reference, runner.harness().caller());
        return parcels.pinned(reference)
                .orElseThrow(() -> new RametException("the registry does not have " + reference + " after its push"));
    }

    /** The snapshot stays for the next sweep. */
    private void tidy(Repository repository, Kubernetes.Job job, Set<Integer> pushed, String id) {
        try {
            parcels.delete(repository.order(id));
            Parallel.forEach(
                    List.copyOf(pushed),
                    TRANSFERS_AT_ONCE,
                    index -> parcels.delete(repository.results(job.id(), index)));
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            runner.say("The sweep's order and results stay in the registry: " + e.getMessage());
        }
    }
}
