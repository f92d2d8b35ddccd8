package dev.ramet.e2b.internal.sandbox;

import dev.ramet.api.network.Egress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client chose for a sandbox's VM.
 *
 * @param environment entries of the form {@code NAME=VALUE}
 * @param egress null for the template's
 * @param cpus zero for the template's, and likewise the memory
 */
public record Launch(List<String> environment, @Nullable Egress egress, int cpus, int memoryMib) {}
