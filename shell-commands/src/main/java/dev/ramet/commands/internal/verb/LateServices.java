package dev.ramet.commands.internal.verb;

import dev.ramet.api.build.Builder;
import dev.ramet.api.group.Groups;
import dev.ramet.api.service.Devices;
import dev.ramet.api.service.Secrets;
import dev.ramet.api.service.Simulations;
import dev.ramet.support.LazyReferences;
import dev.ramet.support.service.Benchmark;
import dev.ramet.support.service.ClusterRoles;
import dev.ramet.support.service.ClusterSweeps;
import dev.ramet.support.service.DockerSocket;
import dev.ramet.support.service.DockerViews;
import dev.ramet.support.service.HttpServers;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.McpSessions;
import dev.ramet.support.service.PodSnapshots;
import dev.ramet.support.service.Tenants;
import java.util.Optional;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/**
 * The services that only some commands need. Each is activated by its first use, and the other commands work while its bundle
 * is away.
 */
@Component(
        service = LateServices.class,
        reference = {
            @Reference(
                    name = "Secrets",
                    service = Secrets.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Devices",
                    service = Devices.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Groups",
                    service = Groups.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "PodSnapshots",
                    service = PodSnapshots.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "ClusterSweeps",
                    service = ClusterSweeps.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Kubernetes",
                    service = Kubernetes.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Simulations",
                    service = Simulations.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Tenants",
                    service = Tenants.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "HttpServers",
                    service = HttpServers.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "DockerSocket",
                    service = DockerSocket.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "DockerViews",
                    service = DockerViews.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Builder",
                    service = Builder.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "ClusterRoles",
                    service = ClusterRoles.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "McpSessions",
                    service = McpSessions.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "Benchmark",
                    service = Benchmark.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC)
        })
public final class LateServices {
    private final LazyReferences references;

    @Activate
    public LateServices(ComponentContext context) {
        references = new LazyReferences(context::locateService);
    }

    void changed(ServiceReference<?> service) {
        references.changed();
    }

    <T> Optional<T> find(Class<T> type) {
        return references.find(type);
    }

    <T> T await(Class<T> type, String bundle) {
        return references.await(type, bundle);
    }
}
