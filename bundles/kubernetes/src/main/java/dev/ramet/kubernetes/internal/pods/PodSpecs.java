package dev.ramet.kubernetes.internal.pods;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.Kubernetes.PodPlan;
import dev.ramet.support.service.Kubernetes.PodSettings;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** What a clone's pod and a sweep's have in common: the least rights with which a VM runs, and a node that can restore it. */
record PodSpecs(Snapshots snapshots) {
    static final String CACHE_CLAIM = "ramet-cache";

    private static final long USER = 1000;
    private static final String LOGIN_FOLDER = "/run/ramet-registry";
    private static final long DAEMON_MIB = 256;

    private record Mount(Volume volume, String path) {}

    /** The request of processors is the caller's, and the container's last touches too. */
    PodSpecBuilder of(PodPlan plan, String cpu, UnaryOperator<ContainerBuilder> finish) {
        PodSettings settings = plan.settings();
        List<Mount> mounts = mounts(settings);
        ContainerBuilder container = new ContainerBuilder()
                .withName("ramet")
                .withImage(settings.image())
                // Kubernetes would otherwise read "$(NAME)" in a user's text as a variable.
                .withArgs(plan.command().stream()
                        .map(word -> word.replace("$", "$$"))
                        .toList())
                .withResources(resources(plan, cpu))
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withSecurityContext(new SecurityContextBuilder()
                        .withAllowPrivilegeEscalation(false)
                        .withNewCapabilities()
                        .withDrop("ALL")
                        .endCapabilities()
                        // The runtimes' default profiles forbid the user namespaces in which Ramet confines a VM.
                        .withNewSeccompProfile()
                        .withType("Unconfined")
                        .endSeccompProfile()
                        .build())
                .withVolumeMounts(mounts.stream()
                        .map(mount -> new VolumeMountBuilder()
                                .withName(mount.volume().getName())
                                .withMountPath(mount.path())
                                .build())
                        .toList());
        if (!settings.registrySecret().isEmpty()) {
            container.addToEnv(new EnvVar("REGISTRY_AUTH_FILE", LOGIN_FOLDER + "/.dockerconfigjson", null));
        }
        PodSpecBuilder spec = new PodSpecBuilder()
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withNodeSelector(new TreeMap<>(settings.nodeSelector()))
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(USER)
                .withRunAsGroup(USER)
                .endSecurityContext()
                .withContainers(finish.apply(container).build())
                .withVolumes(mounts.stream().map(Mount::volume).toList());
        return settings.registrySecret().isEmpty() ? spec : spec.addNewImagePullSecret(settings.registrySecret());
    }

    private static List<Mount> mounts(PodSettings settings) {
        List<Mount> mounts = new ArrayList<>();
        mounts.add(new Mount(
                new VolumeBuilder()
                        .withName("tun")
                        .withNewHostPath("/dev/net/tun", "CharDevice")
                        .build(),
                "/dev/net/tun"));
        if (settings.nodeCache()) {
            mounts.add(new Mount(
                    new VolumeBuilder()
                            .withName("cache")
                            .withNewPersistentVolumeClaim(CACHE_CLAIM, null)
                            .build(),
                    Kubernetes.CACHE_FOLDER));
        }
        if (!settings.registrySecret().isEmpty()) {
            mounts.add(new Mount(
                    new VolumeBuilder()
                            .withName("registry-login")
                            .withNewSecret()
                            .withSecretName(settings.registrySecret())
                            .endSecret()
                            .build(),
                    LOGIN_FOLDER));
        }
        return mounts;
    }

    /** A clone's memory is about what its snapshot holds, which is far less than the size of its machine. */
    private ResourceRequirements resources(PodPlan plan, String cpu) {
        List<SnapshotInfo> parts = plan.snapshots().stream().map(snapshots::get).toList();
        long guestsMib = parts.isEmpty()
                ? DAEMON_MIB
                : parts.stream()
                        .mapToLong(part -> Math.min(part.memoryMib(), Math.ceilDiv(part.diskBytes(), 1L << 20)))
                        .sum();
        Map<String, Quantity> requests =
                new TreeMap<>(Map.of("cpu", new Quantity(cpu), "memory", new Quantity(DAEMON_MIB + guestsMib + "Mi")));
        plan.settings().requests().forEach((resource, amount) -> requests.put(resource, quantity(resource, amount)));
        return new ResourceRequirementsBuilder().withRequests(requests).build();
    }

    private static Quantity quantity(String resource, String text) {
        if (!text.matches("[0-9]{1,15}(\\.[0-9]{1,3})?(m|k|[MGT]|[KMGT]i)?")) {
            throw RametException.invalid("--request %s=%s is not one of Kubernetes' quantities, such as 500m or 2Gi"
                    .formatted(resource, text));
        }
        return new Quantity(text);
    }
}
