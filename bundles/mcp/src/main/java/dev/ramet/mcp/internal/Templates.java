package dev.ramet.mcp.internal;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Undo;
import dev.ramet.support.service.McpSessions;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Starts VMs, each with the grant's egress policy and term. */
final class Templates {
    /** As the container's first process, the shell outlives whatever the model kills. It ends if the image has no {@code sleep}. */
    private static final List<String> IDLE = List.of("sh", "-c", "while sleep 86400 || [ $? -gt 128 ]; do :; done");

    private static final String LABEL = "ramet.mcp";

    private final Vms vms;
    private final Snapshots snapshots;
    private final McpSessions.Grant grant;
    private final Caller caller;

    /** The templates that were snapshots as the session began. If one goes, its tag must not be taken for an image's name. */
    private final List<String> tags;

    Templates(Vms vms, Snapshots snapshots, McpSessions.Grant grant, Caller caller) {
        this.vms = vms;
        this.snapshots = snapshots;
        this.grant = grant;
        // A call that is cancelled while it writes progress would close the client's connection.
        this.caller = new Caller(caller.directory(), caller.environment(), Progress.SILENT);
        tags = snapshots.list().stream()
                .map(SnapshotInfo::name)
                .filter(grant.templates()::contains)
                .toList();
        if (!tags.isEmpty() && !grant.imageSettings().equals(McpSessions.NO_SETTINGS)) {
            throw RametException.invalid(
                    "the template " + tags.getFirst()
                            + " is a snapshot, whose machine, mounts and variables are fixed; give those options to \"ramet prepare\"");
        }
    }

    Vm start(String template) {
        if (!grant.templates().contains(template)) {
            throw RametException.forbidden("the templates are " + String.join(", ", grant.templates())
                    + "; only the user can add one, with \"ramet mcp --template\"");
        }
        boolean isSnapshot = tags.contains(template);
        // A clone has its snapshot's engine, unless that holds only a disk. Then the engine is chosen as it boots.
        if (isSnapshot && snapshots.get(template).kind() != SnapshotInfo.Kind.DISK_ONLY) {
            requireBoundary(template, snapshots.get(template).accelerator());
        }
        try (Undo undo = new Undo()) {
            Vm vm = isSnapshot ? snapshots.clone(template, clones(1)).getFirst() : vms.create(specOf(template), caller);
            undo.add(() -> remove(vm));
            vm.setTerm(grant.term());
            requireBoundary(template, vm.info().accelerator());
            if (!isSnapshot) {
                vm.start(Progress.SILENT);
            }
            undo.keep();
            return vm;
        }
    }

    private void requireBoundary(String template, Accelerator accelerator) {
        if (accelerator == Accelerator.EMULATED && !grant.emulation()) {
            throw RametException.forbidden(
                    template
                            + " would run emulated, which is no security boundary; ask the user to set up KVM or gVisor, as \"ramet doctor\" says, or to give \"ramet mcp\" the option --allow-emulation");
        }
    }

    CloneSpec clones(int count) {
        return CloneSpec.of(count)
                .withEgress(grant.egress())
                .withTerm(grant.term())
                .withLabels(labels());
    }

    /** The user may have been first. */
    static void remove(Vm vm) {
        try {
            vm.forceRemove(Duration.ZERO, true);
        } catch (RametException e) {
            if (e.kind() != RametException.Kind.NOT_FOUND) {
                throw e;
            }
        }
    }

    private VmSpec specOf(String image) {
        VmSpec settings = grant.imageSettings();
        VmSpec.Backends backends = settings.machine().backends();
        return settings.with()
                .image(image)
                .labels(labels())
                // The mode none also works on a host that allows no tap, and so no router.
                .machine(settings.machine()
                        .withBackends(grant.egress().equals(Egress.CLOSED) ? backends.withNetwork("none") : backends))
                .workload(settings.workload()
                        .withEntrypoint(List.of())
                        .withProcess(settings.workload().process().withArguments(IDLE))
                        .withHealth(HealthSpec.of(HealthSpec.Kind.NONE, List.of())))
                .network(NetworkSpec.PLAIN.withEgress(grant.egress()))
                .build();
    }

    private Map<String, String> labels() {
        return Map.of(LABEL, Long.toString(grant.term().ownerPid()));
    }
}
