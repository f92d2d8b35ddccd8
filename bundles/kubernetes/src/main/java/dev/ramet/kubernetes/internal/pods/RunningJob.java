package dev.ramet.kubernetes.internal.pods;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.kubernetes.internal.client.Clients;
import dev.ramet.support.RawText;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.Kubernetes.JobState;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows one Job. Its status alone says which indexes are done, so the cost does not grow with the number of pods. */
final class RunningJob implements Kubernetes.Job {
    static final String UID_LABEL = "batch.kubernetes.io/controller-uid";

    /** The first two come before the last pod has gone, which on a lost node may be never. */
    private static final Set<String> FINAL_CONDITIONS =
            Set.of("SuccessCriteriaMet", "FailureTarget", "Complete", "Failed");

    private static final Set<String> ORDINARY_WAITS = Set.of("ContainerCreating", "PodInitializing");
    private static final Duration BETWEEN_LOOKS_AT_PODS = Duration.ofSeconds(5);
    private static final long PODS_LOOKED_AT = 20;

    private final KubernetesClient client;
    private final Job job;
    private final boolean found;
    private Instant nextLook = Instant.now().plus(BETWEEN_LOOKS_AT_PODS);

    RunningJob(KubernetesClient client, Job job, boolean found) {
        this.client = client;
        this.job = job;
        this.found = found;
    }

    @Override
    public String id() {
        return job.getMetadata().getUid();
    }

    @Override
    public String namespace() {
        return job.getMetadata().getNamespace();
    }

    @Override
    public boolean wasFound() {
        return found;
    }

    @Override
    public int count() {
        return job.getSpec().getCompletions();
    }

    @Override
    public JobState state() {
        return Clients.asking("follow the Job, which goes on", this::readState);
    }

    private JobState readState() {
        Job now =
                client.batch().v1().jobs().withName(job.getMetadata().getName()).get();
        if (now == null || !now.getMetadata().getUid().equals(id())) {
            return new JobState(Set.of(), 0, List.of("The Job has been deleted"), true);
        }
        JobStatus status = requireNonNullElse(now.getStatus(), new JobStatus());
        Set<Integer> completed = indexes(status.getCompletedIndexes());
        boolean over = completed.size() == count()
                || status.getConditions().stream()
                        .anyMatch(one -> FINAL_CONDITIONS.contains(one.getType())
                                && one.getStatus().equals("True"));
        boolean looks = over ? completed.size() < count() : Instant.now().isAfter(nextLook);
        return new JobState(
                completed, requireNonNullElse(status.getReady(), 0), looks ? troubles(status) : List.of(), over);
    }

    @Override
    public void delete() {
        Clients.asking(
                "delete the Job",
                () -> client.resource(job)
                        .withPropagationPolicy(DeletionPropagation.BACKGROUND)
                        .delete());
    }

    @Override
    public void close() {
        client.close();
    }

    /** Kubernetes writes them as in "1,3-5". */
    static Set<Integer> indexes(@Nullable String ranges) {
        return Stream.of(requireNonNullElse(ranges, "").split(","))
                .filter(range -> !range.isEmpty())
                .map(range -> range.split("-"))
                .flatMap(ends -> IntStream.rangeClosed(
                                Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .boxed())
                .collect(Collectors.toSet());
    }

    private List<String> troubles(JobStatus status) {
        nextLook = Instant.now().plus(BETWEEN_LOOKS_AT_PODS);
        Stream<String> ofPods = client
                .pods()
                .list(new ListOptionsBuilder()
                        .withLabelSelector(UID_LABEL + "=" + id())
                        .withFieldSelector("status.phase!=Running,status.phase!=Succeeded")
                        .withLimit(PODS_LOOKED_AT)
                        .build())
                .getItems()
                .stream()
                .flatMap(RunningJob::troubles);
        return Stream.concat(ofPods, requireNonNullElse(status.getActive(), 0) == 0 ? refusals() : Stream.empty())
                .map(RawText::tame)
                .toList();
    }

    private static Stream<String> troubles(Pod pod) {
        return Stream.concat(
                pod.getStatus().getConditions().stream()
                        .filter(condition -> "Unschedulable".equals(condition.getReason()))
                        .map(PodCondition::getMessage)
                        .map(message -> "A pod waits for a node: " + message),
                pod.getStatus().getContainerStatuses().stream()
                        .map(ContainerStatus::getState)
                        .flatMap(RunningJob::troubles));
    }

    private static Stream<String> troubles(ContainerState state) {
        if (state.getTerminated() != null) {
            String log = requireNonNullElse(state.getTerminated().getMessage(), "");
            int refusal = log.lastIndexOf("ramet: ");
            return Stream.of("A pod has ended with status %d: %s"
                    .formatted(
                            state.getTerminated().getExitCode(),
                            refusal < 0
                                    ? state.getTerminated().getReason()
                                    : log.substring(refusal).strip()));
        }
        return Stream.ofNullable(state.getWaiting())
                .filter(waiting -> waiting.getReason() != null && !ORDINARY_WAITS.contains(waiting.getReason()))
                .map(waiting -> "A pod cannot start: " + requireNonNullElse(waiting.getMessage(), waiting.getReason()));
    }

    /** That a quota or a security standard refuses its pods shows only in the Job's events, which not every user may read. */
    private Stream<String> refusals() {
        try {
            return client
                    .v1()
                    .events()
                    .withField("involvedObject.uid", id())
                    .withField("reason", "FailedCreate")
                    .list()
                    .getItems()
                    .stream()
                    .map(Event::getMessage)
                    .filter(Objects::nonNull)
                    .map(message -> "The cluster refuses the pods: " + message.replaceFirst(".*is forbidden: ", ""));
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
                throw e;
            }
            return Stream.empty();
        }
    }
}
