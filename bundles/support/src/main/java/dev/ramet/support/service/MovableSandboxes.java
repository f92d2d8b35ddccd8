package dev.ramet.support.service;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** The sandboxes of E2B's API, for one who moves them between homes. */
@ProviderType
public interface MovableSandboxes {
    /** Begins the name of each sandbox's VM, and of the snapshot of a paused one. */
    String NAMES = "e2b-";

    /** Begins the name of the snapshot of a paused one. */
    String PAUSE_TAGS = NAMES + "paused-";

    /** A sandbox, with the name that its VM has while it runs, and the idempotency key of the request that made it. */
    record Summary(
            String id, String tenant, String vm, @Nullable String requestKey) {}

    /** The stored form of a sandbox's record, and the snapshot that holds it. With no snapshot, its VM does. */
    record Packed(String record, @Nullable String snapshot) {}

    /** With those that are still being made. */
    List<Summary> list();

    /** Nothing changes the sandbox while the carrier has it. It is removed from this home unless the carrier throws. */
    void handOver(String id, Consumer<Packed> carrier);

    /** Adds a sandbox whose VM or snapshot {@code arrival} brings into this home. */
    void takeOver(String record, Runnable arrival);

    void discard(String id);
}
