package dev.ramet.kubernetes.internal.pods;

import dev.ramet.api.network.PublishedPort;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.Kubernetes.JobPlan;
import dev.ramet.support.service.Kubernetes.PodPlan;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Makes a clone's Pod, Deployment and Service, and a sweep's Job. */
record Manifests(PodSpecs specs) {
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;
    private static final int RETRIES_OF_AN_INDEX = 4;
    /** When so many indexes have used up their retries, the rest would fail alike. */
    private static final int MOST_FAILED_INDEXES = 10;

    private static final Duration KEPT_FOR_ITS_CLIENT = Duration.ofDays(7);
    /** Kubernetes' own five minutes suit a pod that is dearer to run again than a few seeds are. */
    private static final Duration WAIT_FOR_A_LOST_NODE = Duration.ofSeconds(30);

    Pod pod(PodPlan plan, List<PublishedPort> ports) {
        PodSpecBuilder spec = specs.of(
                plan,
                "250m",
                container -> container
                        .withPorts(ports.stream()
                                .map(port -> new ContainerPortBuilder()
                                        .withContainerPort(port.hostPort())
                                        .withProtocol(port.protocol().name())
                                        .build())
                                .toList())
                        .withReadinessProbe(new ProbeBuilder()
                                .withNewExec()
                                .withCommand("ramet", "pod", "ready")
                                .endExec()
                                .withPeriodSeconds(1)
                                .withTimeoutSeconds(10)
                                .build()));
        if (ports.stream().anyMatch(port -> port.hostPort() < FIRST_UNPRIVILEGED_PORT)) {
            spec.editSecurityContext()
                    .addNewSysctl("net.ipv4.ip_unprivileged_port_start", "0")
                    .endSecurityContext();
        }
        return new PodBuilder()
                .withMetadata(metadata(
                        plan, Map.of("app.kubernetes.io/name", plan.name(), "app.kubernetes.io/component", "clone")))
                .withSpec(spec.build())
                .build();
    }

    static Deployment deployment(Pod pod, int replicas) {
        Map<String, String> labels = pod.getMetadata().getLabels();
        return new DeploymentBuilder()
                .withMetadata(pod.getMetadata())
                .withNewSpec()
                .withReplicas(replicas)
                .withNewSelector()
                .withMatchLabels(labels)
                .endSelector()
                .withNewTemplate()
                .withNewMetadata()
                .withLabels(labels)
                .endMetadata()
                .withSpec(pod.getSpec())
                .endTemplate()
                .endSpec()
                .build();
    }

    static Service service(Pod pod, List<PublishedPort> ports) {
        return new ServiceBuilder()
                .withMetadata(pod.getMetadata())
                .withNewSpec()
                .withSelector(pod.getMetadata().getLabels())
                .withPorts(ports.stream()
                        .map(port -> new ServicePortBuilder()
                                .withName(port.protocol().name().toLowerCase(Locale.ROOT) + "-" + port.hostPort())
                                .withPort(port.hostPort())
                                .withProtocol(port.protocol().name())
                                .build())
                        .toList())
                .endSpec()
                .build();
    }

    /**
     * A pod exits with 0 once it has reported its seeds, violated or not, so no failure policy is needed. With one, Kubernetes would not
     * replace the pod of a lost node until that node came back or was deleted.
     */
    Job job(JobPlan plan) {
        Map<String, String> labels = Map.of("app.kubernetes.io/name", "ramet", "app.kubernetes.io/component", "sweep");
        PodSpec spec = specs.of(
                        plan.pod(),
                        "1",
                        container -> container
                                .addNewEnv()
                                .withName(Kubernetes.JOB_VARIABLE)
                                .withNewValueFrom()
                                .withNewFieldRef(null, "metadata.labels['" + RunningJob.UID_LABEL + "']")
                                .endValueFrom()
                                .endEnv())
                .withRestartPolicy("Never")
                .withTolerations(briefly("not-ready"), briefly("unreachable"))
                .build();
        return new JobBuilder()
                .withMetadata(metadata(plan.pod(), labels))
                .withNewSpec()
                .withCompletionMode("Indexed")
                .withCompletions(plan.count())
                .withParallelism(plan.atOnce())
                .withBackoffLimitPerIndex(RETRIES_OF_AN_INDEX)
                .withMaxFailedIndexes(Math.min(plan.count(), MOST_FAILED_INDEXES))
                .withPodReplacementPolicy("TerminatingOrFailed")
                .withTtlSecondsAfterFinished(Math.toIntExact(KEPT_FOR_ITS_CLIENT.toSeconds()))
                .withNewTemplate()
                .withNewMetadata()
                .withLabels(new TreeMap<>(labels))
                .endMetadata()
                .withSpec(spec)
                .endTemplate()
                .endSpec()
                .build();
    }

    private static Toleration briefly(String taint) {
        return new TolerationBuilder()
                .withKey("node.kubernetes.io/" + taint)
                .withOperator("Exists")
                .withEffect("NoExecute")
                .withTolerationSeconds(WAIT_FOR_A_LOST_NODE.toSeconds())
                .build();
    }

    private static ObjectMeta metadata(PodPlan plan, Map<String, String> labels) {
        String namespace = plan.settings().namespace();
        return new ObjectMetaBuilder()
                .withName(plan.name())
                .withNamespace(namespace.isEmpty() ? null : namespace)
                .withLabels(new TreeMap<>(labels))
                .build();
    }
}
