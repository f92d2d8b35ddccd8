package dev.ramet.api.exact;

import dev.ramet.api.Caller;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Starts exact machines, and keeps their snapshots. A machine ends with the daemon. */
@ProviderType
public interface ExactMachines {
    /** The hypervisor and its version, which a snapshot needs to be restored. */
    String engine();

    /** None of its services has started yet. */
    ExactMachine boot(ExactSpec spec, Caller caller);

    ExactMachine restore(String tag);

    /** In name order. A damaged one is left out. */
    List<ExactSnapshot> snapshots();

    boolean has(String tag);

    /** Throws if it is missing or damaged. */
    ExactSnapshot get(String tag);

    /** Throws if there is no such snapshot, or this host cannot restore it. */
    void requireRestorable(String tag);

    /** Spares it from {@link #removeUnlessKept}. One that was imported is kept from the start. */
    void keep(String tag);

    void removeUnlessKept(String tag);

    /** Its running machines keep the files that they need. */
    void remove(String tag);

    void exportTo(String tag, Path file, Caller caller);

    /** Copies its files into a new folder that several homes can share. */
    void deposit(String tag, Path shared) throws IOException;

    /** Adds the snapshot that was deposited there, under its tag. The folder must stay for as long as it is used. */
    void borrow(Path shared);

    /** A null tag gives the name that it was exported under. */
    ExactSnapshot importFrom(Path file, @Nullable String tag, Caller caller);
}
