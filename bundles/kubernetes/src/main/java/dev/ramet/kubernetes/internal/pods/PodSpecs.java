package dev.ramet.kubernetes.internal.pods;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.HostNeeds;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.NodeLabels;
import dev.ramet.support.service.Kubernetes;
import dev.ramet.support.service.Kubernetes.PodPlan;
import dev.ramet.support.service.Kubernetes.PodSettings;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.AppArmorProfile;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.SecurityContext;
import io.fabric8.kubernetes.api.model.SecurityContextBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What a clone's pod and a sweep's have in common: the least rights with which a VM runs, and a node that can restore it. */
record PodSpecs(Snapshots snapshots) {
    static final String CACHE_CLAIM = "ramet-cache";

    private static final String TUN = "/dev/net/tun";
    private static final String KUBEVIRT_KVM = "devices.kubevirt.io/kvm";
    private static final long USER = 1000;
    private static final String LOGIN_FOLDER = "/run/ramet-registry";
    private static final long DAEMON_MIB = 256;

    private record Mount(Volume volume, String path) {}

    /** The request of processors is the caller's, and the container's last touches too. */
    PodSpecBuilder of(PodPlan plan, String cpu, UnaryOperator<ContainerBuilder> finish) {
        PodSettings settings = plan.settings();
        List<Mount> mounts = mounts(settings);
        List<HostNeeds> needs = plan.snapshots().stream().map(snapshots::needs).toList();
        ContainerBuilder container = new ContainerBuilder()
                .withName("ramet")
                .withImage(settings.image())
                // Kubernetes would otherwise read "$(NAME)" in a user's text as a variable.
                .withArgs(plan.command().stream()
                        .map(word -> word.replace("$", "$$"))
                        .toList())
                .withResources(resources(plan, cpu, needs.stream().anyMatch(HostNeeds::kvm)))
                .withTerminationMessagePolicy("FallbackToLogsOnError")
                .withSecurityContext(security(settings.restricted()))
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
                .withAffinity(affinity(needs))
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

    /** The runtimes' default profiles forbid the user namespaces and mounts with which Ramet confines a VM. */
    private static SecurityContext security(boolean restricted) {
        return new SecurityContextBuilder()
                .withAllowPrivilegeEscalation(false)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .withNewSeccompProfile(null, restricted ? "RuntimeDefault" : "Unconfined")
                .withAppArmorProfile(restricted ? null : new AppArmorProfile(null, "Unconfined"))
                .build();
    }

    /** A node on which Node Feature Discovery has not run may do, and if it does not, the restore says why. */
    private static Affinity affinity(List<HostNeeds> needs) {
        Map<String, String> standard = new TreeMap<>();
        Map<String, String> discovered = new TreeMap<>();
        needs.stream().map(NodeLabels::of).forEach(labels -> {
            standard.putAll(labels.standard());
            discovered.putAll(labels.discovered());
        });
        standard.put("kubernetes.io/os", "linux");
        List<NodeSelectorTerm> terms = new ArrayList<>(List.of(term(standard, having(discovered))));
        if (!discovered.isEmpty()) {
            terms.add(term(
                    standard,
                    Stream.of(new NodeSelectorRequirement(NodeLabels.DISCOVERY_MARK, "DoesNotExist", List.of()))));
        }
        return new AffinityBuilder()
                .withNewNodeAffinity()
                .withRequiredDuringSchedulingIgnoredDuringExecution(new NodeSelector(terms))
                .endNodeAffinity()
                .build();
    }

    private static NodeSelectorTerm term(Map<String, String> labels, Stream<NodeSelectorRequirement> further) {
        return new NodeSelectorTerm(Stream.concat(having(labels), further).toList(), List.of());
    }

    private static Stream<NodeSelectorRequirement> having(Map<String, String> labels) {
        return labels.entrySet().stream()
                .map(label -> new NodeSelectorRequirement(label.getKey(), "In", List.of(label.getValue())));
    }

    private static List<Mount> mounts(PodSettings settings) {
        List<Mount> mounts = new ArrayList<>();
        if (!settings.restricted()) {
            mounts.add(new Mount(
                    new VolumeBuilder()
                            .withName("tun")
                            .withNewHostPath(TUN, "CharDevice")
                            .build(),
                    TUN));
        }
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
    private ResourceRequirements resources(PodPlan plan, String cpu, boolean needsKvm) {
        List<SnapshotInfo> parts = plan.snapshots().stream().map(snapshots::get).toList();
        long guestsMib = parts.isEmpty()
                ? DAEMON_MIB
                : parts.stream()
                        .mapToLong(part -> Math.min(part.memoryMib(), Math.ceilDiv(part.diskBytes(), 1L << 20)))
                        .sum();
        Map<String, Quantity> requests =
                new TreeMap<>(Map.of("cpu", new Quantity(cpu), "memory", new Quantity(DAEMON_MIB + guestsMib + "Mi")));
        plan.settings().requests().forEach((resource, amount) -> requests.put(resource, quantity(resource, amount)));
        String kvm = plan.settings().kvmResource();
        if (needsKvm || !kvm.isEmpty()) {
            requests.put(kvm.isEmpty() ? KUBEVIRT_KVM : kvm, new Quantity("1"));
        }
        // Kubernetes wants a limit for each resource of a device plug-in, and only those have a domain.
        Map<String, Quantity> limits = new TreeMap<>(requests);
        limits.keySet().removeIf(resource -> !resource.contains("/"));
        return new ResourceRequirementsBuilder()
                .withRequests(requests)
                .withLimits(limits)
                .build();
    }

    private static Quantity quantity(String resource, String text) {
        if (!text.matches("[0-9]{1,15}(\\.[0-9]{1,3})?(m|k|[MGT]|[KMGT]i)?")) {
            throw RametException.invalid("--request %s=%s is not one of Kubernetes' quantities, such as 500m or 2Gi"
                    .formatted(resource, text));
        }
        return new Quantity(text);
    }
}
