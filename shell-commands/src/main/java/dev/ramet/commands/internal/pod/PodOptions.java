package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.oci.ImageName;
import dev.ramet.support.service.Kubernetes;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that describe Ramet's pods to Kubernetes. */
public final class PodOptions {

    @Option(
            names = "--namespace",
            paramLabel = "N",
            description = "Where the pods run (default: the current context's).")
    private String namespace = "";

    @Option(
            names = "--image",
            paramLabel = "REF",
            description = "Ramet's image (default: ramet:VERSION, beside the snapshot's repository).")
    private String image = "";

    @Option(
            names = "--registry-secret",
            paramLabel = "NAME",
            description = "A docker-registry Secret with the pods' login.")
    private String registrySecret = "";

    @Option(
            names = "--kvm-resource",
            paramLabel = "NAME",
            description =
                    "Ask this device plug-in for KVM (default: devices.kubevirt.io/kvm, if the snapshot needs KVM).")
    private String kvmResource = "";

    @Option(
            names = "--restricted",
            description = "Keep to the restricted Pod Security Standard, for a snapshot with the network mode user.")
    private boolean restricted;

    @Option(
            names = "--request",
            paramLabel = "RESOURCE=AMOUNT",
            split = ",",
            description = "What each pod asks for, as in cpu=2,memory=4Gi.")
    private Map<String, String> requests = new LinkedHashMap<>();

    @Option(names = "--node-selector", paramLabel = "K=V", description = "Run only on nodes with this label.")
    private Map<String, String> nodeSelector = new LinkedHashMap<>();

    @Option(
            names = "--no-node-cache",
            description = "Do without the chart's cache, so that each pod fetches the snapshot.")
    private boolean noNodeCache;

    public boolean isGiven() {
        return !settings("").equals(new PodOptions().settings("")) || !image.isEmpty();
    }

    /** The reference is of a snapshot, or of its repository. */
    public Kubernetes.PodSettings toSettings(String reference, Invocation invocation) {
        if (!namespace.isEmpty()) {
            requireLabel("--namespace", namespace);
        }
        if (!image.isEmpty()) {
            parse(image);
            return settings(image);
        }
        ImageName beside = parse(reference);
        String parent = beside.repository().substring(0, beside.repository().lastIndexOf('/') + 1);
        return settings("%s/%sramet:%s"
                .formatted(
                        beside.registry(),
                        parent,
                        invocation.services().bundles().getBundle().getVersion()));
    }

    /** Kubernetes' rule for most names. */
    static String requireLabel(String option, String name) {
        if (!name.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")) {
            throw RametException.invalid(
                    "%s takes up to 63 small letters, digits and '-', not \"%s\"".formatted(option, name));
        }
        return name;
    }

    private Kubernetes.PodSettings settings(String chosenImage) {
        return new Kubernetes.PodSettings(
                chosenImage, namespace, registrySecret, kvmResource, requests, nodeSelector, !noNodeCache, restricted);
    }

    private static ImageName parse(String reference) {
        return ImageName.parse(reference.replaceFirst("^docker://", ""))
                .orElseThrow(() -> RametException.invalid(
                        "\"" + reference + "\" is not a reference to a registry, such as registry.example/team/name"));
    }
}
