package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.network.PublishedPort;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Describes Ramet's pods to Kubernetes, and runs Jobs of them. */
@ProviderType
public interface Kubernetes {
    /** Where a pod has its node's cache of snapshots. */
    String CACHE_FOLDER = "/cache";

    /** The variable in which a Job's pods find its unique id. */
    String JOB_VARIABLE = "RAMET_JOB_ID";

    /** The one in which Kubernetes gives each its index, from 0 on. */
    String INDEX_VARIABLE = "JOB_COMPLETION_INDEX";

    /**
     * What a user chooses for Ramet's pods.
     *
     * @param namespace empty for that of the current context
     * @param registrySecret a Secret with a registry's login; empty for none
     * @param kvmResource the name under which a device plug-in offers KVM; if it is empty, KVM is asked for only where the snapshot needs it
     * @param requests quantities by resource, in place of those that are worked out
     * @param nodeCache whether they mount the claim that Ramet's chart makes
     * @param restricted whether they keep to the Pod Security Standard of that name, and so do without user namespaces
     */
    record PodSettings(
            String image,
            String namespace,
            String registrySecret,
            String kvmResource,
            Map<String, String> requests,
            Map<String, String> nodeSelector,
            boolean nodeCache,
            boolean restricted) {}

    /**
     * A pod with one container of Ramet's image.
     *
     * @param snapshots the ordinary snapshots that it restores, which are in this home; none if that is not known
     */
    record PodPlan(String name, PodSettings settings, List<String> command, List<String> snapshots) {}

    /** An Indexed Job of {@code count} pods. One that does not exit with 0 is tried again. */
    record JobPlan(PodPlan pod, int count, int atOnce) {}

    /**
     * How far a Job has come.
     *
     * @param completed the indexes whose pod has succeeded
     * @param troubles why pods have failed, or cannot start
     * @param over whether no further index will be completed
     */
    record JobState(Set<Integer> completed, int running, List<String> troubles, boolean over) {}

    /** A Job in a cluster. Closing this leaves it running. */
    interface Job extends AutoCloseable {
        /** Differs from that of any earlier Job of its name. */
        String id();

        String namespace();

        /** Whether it was there already. It may then have another count than its plan. */
        boolean wasFound();

        int count();

        JobState state();

        /** With its pods. */
        void delete();

        @Override
        void close();
    }

    /** As YAML: a pod that is ready when {@code ramet pod ready} says so; or, with replicas, a Deployment of those and its Service. */
    String describe(PodPlan pod, List<PublishedPort> ports, @Nullable Integer replicas);

    /** As YAML. */
    String describe(JobPlan job);

    /** Throws unless the caller's kubeconfig leads to a cluster in which the Jobs of that namespace can be read. */
    void requireAccess(PodSettings settings, Caller caller);

    /** Creates the Job, unless there is one of its name. */
    Job start(JobPlan job, Caller caller);
}
