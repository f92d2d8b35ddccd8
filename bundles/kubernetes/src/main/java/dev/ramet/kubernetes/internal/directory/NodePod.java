package dev.ramet.kubernetes.internal.directory;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;

/**
 * A pod that runs sandboxes, as Kubernetes last said.
 *
 * @param address empty until it has one
 * @param isLeaving whether it has been deleted or evicted, and so will never serve again once it stops
 */
public record NodePod(String name, String address, boolean isReady, boolean isLeaving) {
    /** Its value is the service's name. */
    public static final String LABEL = "ramet.dev/sandbox-node";

    public static NodePod of(Pod pod) {
        return new NodePod(
                pod.getMetadata().getName(),
                requireNonNullElse(pod.getStatus().getPodIP(), ""),
                pod.getStatus().getConditions().stream()
                        .anyMatch(one ->
                                one.getType().equals("Ready") && one.getStatus().equals("True")),
                pod.isMarkedForDeletion()
                        || List.of("Failed", "Succeeded")
                                .contains(pod.getStatus().getPhase()));
    }

    public boolean takesWork() {
        return isReady && !isLeaving;
    }
}
