package dev.ramet.api.service;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.osgi.annotation.versioning.ProviderType;

/** This home's named volumes: disks that outlive their VMs. */
@ProviderType
public interface Volumes {
    /** Makes an empty one, which may grow to this size; zero stands for the configured default. */
    VolumeInfo create(String name, long bytes);

    /** The same, for one that any number of VMs can write at once. */
    VolumeInfo createShared(String name, long bytes);

    /** Replaces all its labels. */
    void setLabels(String name, Map<String, String> labels);

    /** Cheaper than {@link #get}, which walks a shared volume. */
    Map<String, String> labels(String name);

    boolean exists(String name);

    VolumeInfo get(String name);

    /** The file or folder on the host that holds a volume of this name. */
    Path diskOf(String name);

    /** In name order. */
    List<VolumeInfo> list();

    /** With force, the VMs that mount it are removed first; otherwise they keep it. */
    void remove(String name, boolean force);
}
