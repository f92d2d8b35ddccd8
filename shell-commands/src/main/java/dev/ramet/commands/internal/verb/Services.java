package dev.ramet.commands.internal.verb;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.build.Builder;
import dev.ramet.api.group.Groups;
import dev.ramet.api.service.Devices;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Secrets;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.service.Vms;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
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
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;

/** What commands work with. Those of {@code core} are looked up at each use, since a shell outlives them. */
public record Services(
        Supplier<Core> core,
        Home home,
        BundleContext bundles,
        LateServices late,
        org.apache.felix.service.command.CommandProcessor gogo) {
    /** The services that come and go with the bundle {@code core}. */
    public record Core(
            Vms vms,
            Snapshots snapshots,
            Pools pools,
            Images images,
            Networks networks,
            Volumes volumes,
            Events events,
            Host host) {}

    public Vms vms() {
        return core.get().vms();
    }

    public Snapshots snapshots() {
        return core.get().snapshots();
    }

    public Pools pools() {
        return core.get().pools();
    }

    public Images images() {
        return core.get().images();
    }

    public Networks networks() {
        return core.get().networks();
    }

    public Volumes volumes() {
        return core.get().volumes();
    }

    public Events events() {
        return core.get().events();
    }

    public Host host() {
        return core.get().host();
    }

    public Devices devices() {
        return late.await(Devices.class, "core");
    }

    public Secrets secrets() {
        return late.await(Secrets.class, "core");
    }

    public Groups groups() {
        return late.await(Groups.class, "topology");
    }

    public PodSnapshots podSnapshots() {
        return late.await(PodSnapshots.class, "topology");
    }

    public HttpServers httpServers() {
        return late.await(HttpServers.class, "http.api");
    }

    public Tenants tenants() {
        return late.await(Tenants.class, "http.api");
    }

    public Optional<DockerSocket> dockerSocket() {
        return late.find(DockerSocket.class);
    }

    public DockerSocket awaitDockerSocket() {
        return late.await(DockerSocket.class, "docker.api");
    }

    public DockerViews dockerViews() {
        return late.await(DockerViews.class, "docker.api");
    }

    public Builder builder() {
        return late.await(Builder.class, "builder.buildah");
    }

    public Simulations simulations() {
        return late.await(Simulations.class, "simulation");
    }

    /** Its bundle is installed by the first call. */
    public Benchmark loadBenchmark() {
        return load(Benchmark.class, "benchmark");
    }

    public ClusterSweeps clusterSweeps() {
        return late.await(ClusterSweeps.class, "simulation");
    }

    /** Its bundle is installed by the first call. */
    public Kubernetes loadKubernetes() {
        return load(Kubernetes.class, "kubernetes");
    }

    /** Its bundle is installed by the first call. */
    public McpSessions loadMcp() {
        return load(McpSessions.class, "mcp");
    }

    /** Its bundle is installed by the first call. */
    public ClusterRoles loadClusterRoles() {
        return load(ClusterRoles.class, "kubernetes");
    }

    private <T> T load(Class<T> service, String bundle) {
        Path jar = home.libexec().resolveSibling("optional/" + bundle + ".jar");
        try {
            bundles.installBundle("reference:" + jar.toUri()).start();
        } catch (BundleException e) {
            throw new RametException(RametException.Kind.UNAVAILABLE, "cannot load " + jar + ": " + e.getMessage(), e);
        }
        return late.await(service, bundle);
    }
}
