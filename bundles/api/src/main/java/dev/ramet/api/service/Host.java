package dev.ramet.api.service;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.host.Finding;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Examines and prepares this host. */
@ProviderType
public interface Host {
    List<PluginInfo> plugins();

    /** Checks every plug-in, and boots a guest afresh under each hypervisor and accelerator. */
    List<Finding> examine(Progress progress);

    /** Does ahead what the first run would: prepares the guest and proves a hypervisor. A named one is fetched if need be. */
    List<Finding> setUp(String profile, String hypervisor, Caller caller);

    /** Makes a file system at this folder, on which disks and snapshots share their extents. */
    Finding makeStore(Path folder, long bytes);

    /** The same, encrypted with all the bytes of this file as its key. */
    Finding makeEncryptedStore(Path folder, long bytes, Path keyFile);
}
