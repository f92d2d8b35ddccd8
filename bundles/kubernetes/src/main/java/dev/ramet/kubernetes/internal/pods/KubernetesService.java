package dev.ramet.kubernetes.internal.pods;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.kubernetes.internal.client.Clients;
import dev.ramet.support.ServiceLoading;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Kubernetes;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.HttpURLConnection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Pods and Jobs, as commands and sweeps see them. */
@Component
public final class KubernetesService implements Kubernetes {
    private final Manifests manifests;

    @Activate
    public KubernetesService(@Reference Snapshots snapshots) {
        manifests = new Manifests(new PodSpecs(snapshots));
    }

    @Override
    public String describe(PodPlan plan, List<PublishedPort> ports, @Nullable Integer replicas) {
        Pod pod = manifests.pod(plan, ports);
        if (replicas == null) {
            return yaml(pod);
        }
        return yaml(Manifests.deployment(pod, replicas)) + (ports.isEmpty() ? "" : yaml(Manifests.service(pod, ports)));
    }

    @Override
    public String describe(JobPlan job) {
        return yaml(manifests.job(job));
    }

    @Override
    public void requireAccess(PodSettings settings, Caller caller) {
        try (KubernetesClient client = Clients.of(caller, settings.namespace())) {
            Clients.asking(
                    "use the cluster",
                    () -> client.batch()
                            .v1()
                            .jobs()
                            .list(new ListOptionsBuilder().withLimit(1L).build()));
            if (settings.nodeCache()
                    && !Clients.asking(
                            "use the cluster",
                            () -> client.persistentVolumeClaims()
                                            .withName(PodSpecs.CACHE_CLAIM)
                                            .get()
                                    != null)) {
                throw RametException.notFound(
                        "the namespace %s has no claim %s; install Ramet's chart there, or add --no-node-cache"
                                .formatted(client.getNamespace(), PodSpecs.CACHE_CLAIM));
            }
        }
    }

    @Override
    public Job start(JobPlan plan, Caller caller) {
        try (Undo undo = new Undo()) {
            KubernetesClient client = Clients.of(caller, plan.pod().settings().namespace());
            undo.add(client);
            Job job = Clients.asking("start the Job", () -> createOrFind(plan, client));
            undo.keep();
            return job;
        }
    }

    private Job createOrFind(JobPlan plan, KubernetesClient client) {
        try {
            return new RunningJob(client, client.resource(manifests.job(plan)).create(), false);
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                throw e;
            }
            return new RunningJob(
                    client,
                    client.batch().v1().jobs().withName(plan.pod().name()).require(),
                    true);
        }
    }

    private static String yaml(HasMetadata resource) {
        return ServiceLoading.in(
                KubernetesService.class, "write the manifest", () -> new KubernetesSerialization().asYaml(resource));
    }
}
