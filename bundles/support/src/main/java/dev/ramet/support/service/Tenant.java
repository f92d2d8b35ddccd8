package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The home as the bearer of one token has it. The owner has all of it. Any other tenant sees only the VMs and snapshots that it has
 * made, is held to its {@link TokenSpec}, and has no VM that does not expire. What it may not see is not found.
 */
@ProviderType
public interface Tenant {
    /** It stays the same for as long as the token lives, and no later token has it. */
    String id();

    /** Empty for the owner. */
    Optional<TokenSpec> limits();

    /** False once its token has been revoked or has expired. */
    boolean isValid();

    /** Oldest first. */
    List<Vm> vms();

    Vm vm(String nameOrId);

    /** Whether it is, or was, the tenant of a VM with these labels. */
    boolean owns(Map<String, String> labels);

    /** The term of a VM that is to live this long, or with null for as long as it may. */
    Term termOf(@Nullable Duration timeToLive);

    /** Makes a VM of an image, and starts it. The term is one from {@link #termOf}, perhaps with an owner added. */
    Vm run(VmSpec spec, Term term, Caller caller);

    /** Of one of its own snapshots, or one that is its template. */
    List<Vm> clone(String snapshot, CloneSpec spec);

    List<Vm> fork(Vm source, CloneSpec spec);

    /** A null snapshot stands for the one that it was cloned from. */
    Vm reset(Vm vm, @Nullable String snapshot);

    void setEgress(Vm vm, Egress egress);

    /** Refuses if it has used up its disk. To be called before whatever writes to one of its VMs, or lets one run again. */
    void requireDisk();

    /** Those that it has made, oldest first. */
    List<SnapshotInfo> snapshots();

    /** One of those, or a template. */
    Optional<SnapshotInfo> findSnapshot(String name);

    default SnapshotInfo requireSnapshot(String name) {
        return findSnapshot(name).orElseThrow(() -> RametException.notFound("there is no snapshot \"" + name + "\""));
    }

    /** A limited tenant's tag gets an ending that tells whose it is. The other methods take the name with or without that. */
    SnapshotInfo snapshot(Vm source, @Nullable String tag);

    void removeSnapshot(String name, boolean force);
}
