package dev.ramet.support.service;

import org.osgi.annotation.versioning.ProviderType;

/** Describes Ramet's pods to Kubernetes, and runs Jobs of them. */
@ProviderType
public interface Kubernetes {
    /** Where a pod has its node's cache of snapshots. */
    String CACHE_FOLDER = "/cache";
}
