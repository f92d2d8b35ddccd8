package dev.ramet.api.snapshot;

import dev.ramet.api.Architecture;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmSpec;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The clones to make.
 *
 * @param name null for generated ones; several clones are named {@code NAME-1}, {@code NAME-2} and so on
 * @param ports beside, or in place of, the snapshot's guest ports on fresh host ports
 * @param hypervisor only a disk-only snapshot can be given another than its own
 * @param gpus for each clone, as {@link GpuSpec#devices}; if empty, as many as the snapshot holds the state of
 * @param ownAddress whether each publishes on a loopback address of its own, as several clones do for a fixed host port
 * @param labels beside the snapshot's
 * @param environment entries of the form {@code NAME=VALUE}, which restore hooks and later commands see
 * @param architecture the snapshot's, to emulate one that is from a host of another
 * @param egress null for the snapshot's
 * @param secrets in place of those that the snapshot has in the same variables
 */
@RecordBuilder
public record CloneSpec(
        int count,
        @Nullable String name,
        List<PublishedPort> ports,
        String memoryMode,
        String hypervisor,
        List<String> gpus,
        boolean ownAddress,
        Term term,
        Map<String, String> labels,
        List<String> environment,
        @Nullable Architecture architecture,
        @Nullable Egress egress,
        List<SecretUse> secrets)
        implements CloneSpecBuilder.With {
    public CloneSpec {
        secrets = List.copyOf(secrets);
        ports = List.copyOf(ports);
        labels = Map.copyOf(labels);
        environment = List.copyOf(environment);
        gpus = new GpuSpec(gpus, false, false).devices();
    }

    public static CloneSpec of(int count) {
        return of(count, VmSpec.Backends.AUTO);
    }

    public static CloneSpec of(int count, String memoryMode) {
        return new CloneSpec(
                count,
                null,
                List.of(),
                memoryMode,
                VmSpec.Backends.AUTO,
                List.of(),
                false,
                Term.UNLIMITED,
                Map.of(),
                List.of(),
                null,
                null,
                List.of());
    }

    /** The same, with this term's time and owner where it names none. */
    public CloneSpec inheriting(Term source) {
        return withTerm(term.or(source));
    }
}
