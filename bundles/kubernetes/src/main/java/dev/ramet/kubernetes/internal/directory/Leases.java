package dev.ramet.kubernetes.internal.directory;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.client.Clients;
import dev.ramet.support.Json;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One service's leases. They belong to the lease that has the service's own name, so Kubernetes removes them with that. */
public final class Leases {
    private static final String SERVICE_LABEL = "ramet.dev/sandboxes";
    private static final String KIND_LABEL = "ramet.dev/kind";
    private static final int CONFLICT = 409;
    private static final int NOT_FOUND = 404;

    private final KubernetesClient client;
    private final String service;
    private final OwnerReference owner;

    public Leases(KubernetesClient client, String service) {
        this.client = client;
        this.service = service;
        Lease anchor = named(service)
                .orElseThrow(() -> RametException.notFound("there is no lease " + service + ", which the chart makes"));
        owner = new OwnerReferenceBuilder()
                .withApiVersion(anchor.getApiVersion())
                .withKind(anchor.getKind())
                .withName(service)
                .withUid(anchor.getMetadata().getUid())
                .build();
    }

    static String kindOf(Lease lease) {
        return lease.getMetadata().getLabels().getOrDefault(KIND_LABEL, "");
    }

    /** Follows them all from now on. */
    public SharedIndexInformer<Lease> follow(ResourceEventHandler<Lease> handler) {
        return Clients.asking(
                "follow the sandboxes' leases",
                () -> client.leases().withLabel(SERVICE_LABEL, service).inform(handler));
    }

    LeaseBuilder draft(String kind, String name) {
        return new LeaseBuilder()
                .withNewMetadata()
                .withName(nameOf(kind, name))
                .addToLabels(SERVICE_LABEL, service)
                .addToLabels(KIND_LABEL, kind)
                .withOwnerReferences(owner)
                .endMetadata();
    }

    Optional<Lease> get(String kind, String name) {
        return named(nameOf(kind, name));
    }

    List<Lease> matching(String selector) {
        return Clients.asking(
                "list the sandboxes' leases",
                () -> client.leases()
                        .withLabelSelector(SERVICE_LABEL + "=" + service + "," + selector)
                        .list()
                        .getItems());
    }

    /** Empty if there is one of its name. */
    Optional<Lease> create(Lease lease) {
        return unlessOvertaken(() -> client.leases().resource(lease).create());
    }

    /** Empty if it has changed or gone since it was read. */
    Optional<Lease> update(Lease lease) {
        return unlessOvertaken(() -> client.leases().resource(lease).update());
    }

    /** Sets one label, or with null removes it. Empty if the lease has gone, or is no longer of a version that is given. */
    Optional<Lease> label(Lease lease, @Nullable String version, String label, @Nullable String value) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        ObjectNode metadata = patch.putObject("metadata");
        metadata.putObject("labels").put(label, value);
        if (version != null) {
            metadata.put("resourceVersion", version);
        }
        return unlessOvertaken(
                () -> client.leases().resource(lease).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
    }

    /** False, having done nothing, if it has changed since it was read. */
    boolean delete(Lease lease) {
        return unlessOvertaken(() -> client.leases()
                        .resource(lease)
                        .lockResourceVersion(lease.getMetadata().getResourceVersion())
                        .delete())
                .isPresent();
    }

    private String nameOf(String kind, String name) {
        return service + "-" + kind + "-" + name;
    }

    private Optional<Lease> named(String name) {
        return Clients.asking(
                "read the lease " + name,
                () -> Optional.ofNullable(client.leases().withName(name).get()));
    }

    private static <T> Optional<T> unlessOvertaken(Supplier<T> write) {
        try {
            return Optional.of(write.get());
        } catch (KubernetesClientException e) {
            if (e.getCode() == CONFLICT || e.getCode() == NOT_FOUND) {
                return Optional.empty();
            }
            throw Clients.failure("write a sandbox's lease", e).as(RametException.Kind.UNAVAILABLE);
        }
    }
}
