package dev.ramet.core.internal.model;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Architecture;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.PciSlots;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A spec with the image's and the settings' defaults filled in, and its whole command as arguments. A VM shares it with
 * its snapshots and their clones.
 *
 * @param gpus null unless it has slots for them
 */
@RecordBuilder
public record ResolvedSpec(
        VmSpec spec, String imageId, @Nullable GpuPlan gpus) implements ResolvedSpecBuilder.With {
    /** The mode of a VM that has left every network. */
    public static final String NO_NETWORK = "none";

    private static final String ANY_IMAGE = "*";

    public ResolvedSpec {
        spec = spec.withMachine(spec.machine()
                .withGpus(gpus == null ? GpuSpec.NONE : gpus.spec())
                // Only a stored one can lack it, and is from when there was no other.
                .withArchitecture(Objects.requireNonNullElse(spec.machine().architecture(), Architecture.AMD64)));
        requireNonNull(imageId);
    }

    public VmSpec.Machine machine() {
        return spec.machine();
    }

    public VmSpec.Backends backends() {
        return machine().backends();
    }

    public ProcessSpec process() {
        return spec.workload().process();
    }

    /** Null without a check. */
    public @Nullable HealthSpec health() {
        return spec.workload().health();
    }

    public List<MountSpec> mounts() {
        return spec.mounts();
    }

    public NetworkSpec network() {
        return spec.network();
    }

    public VmSpec.Lifecycle lifecycle() {
        return spec.lifecycle();
    }

    /** Null stands for its own interface, which is on no named network. */
    public boolean isOn(@Nullable String network) {
        return network == null
                ? network().ownCard() && !backends().network().equals(NO_NETWORK)
                : network().joins().stream().anyMatch(join -> join.network().equals(network));
    }

    public PciSlots slots() {
        return gpus == null ? PciSlots.NONE : gpus.slots();
    }

    public boolean wantsGpus() {
        return gpus != null && !gpus.wanted().isEmpty();
    }

    /** The container's limit, or else the machine's size. */
    public int memoryMib() {
        long limit = spec.security().quota().memoryBytes();
        return limit == 0 ? machine().memoryMib() : (int) Math.ceilDiv(limit, 1 << 20);
    }

    public boolean hasWorkload() {
        return !process().arguments().isEmpty();
    }

    public ResolvedSpec change(UnaryOperator<VmSpec> edit) {
        return withSpec(edit.apply(spec));
    }

    public ResolvedSpec withEgress(Egress egress) {
        return change(had -> had.withNetwork(had.network().withEgress(egress)));
    }

    public ResolvedSpec withBackends(VmSpec.Backends changed) {
        return withSpec(spec.withMachine(machine().withBackends(changed)));
    }

    public ResolvedSpec withoutWantedGpus() {
        return withGpus(
                gpus == null
                        ? null
                        : new GpuPlan(gpus.provider(), gpus.slots(), List.of(), gpus.warm(), gpus.parked()));
    }

    /** The variables are seen by what starts in it from now on. */
    public ResolvedSpec adding(Map<String, String> moreLabels, List<String> variables) {
        Map<String, String> labels = new HashMap<>(spec.labels());
        labels.putAll(moreLabels);
        return withSpec(spec.withLabels(labels))
                .withProcess(SpecResolver.over(
                        process(),
                        process().withEnvironment(variables),
                        process().arguments()));
    }

    /**
     * Without all that is one VM's own: its names, addresses and anonymous volumes. A clone was never asked to listen beyond
     * loopback, whatever its source did.
     */
    public ResolvedSpec forSnapshot(List<PublishedPort> published, List<PciDevice> parked) {
        VmSpec shared = spec.with()
                .name("")
                .hostname("")
                .ports(onLoopback(published))
                .network(network().forClones())
                .mounts(mounts().stream()
                        .map(mount -> mount.anonymous() ? mount.at("", mount.target()) : mount)
                        .toList())
                .lifecycle(lifecycle().withRemoveOnExit(false))
                .build();
        return withSpec(shared)
                .withGpus(gpus == null ? null : gpus.forSnapshot(parked))
                .withoutLabels(VmSpec.REQUEST_LABELS)
                // Compose would take a clone for one of its own containers, and remove it.
                .withoutLabels(GroupInfo.COMPOSE_LABELS);
    }

    public ResolvedSpec withoutLabels(String prefix) {
        Map<String, String> labels = new HashMap<>(spec.labels());
        labels.keySet().removeIf(key -> key.startsWith(prefix));
        return withSpec(spec.withLabels(labels));
    }

    public static List<PublishedPort> onLoopback(List<PublishedPort> ports) {
        return ports.stream()
                .map(port -> port.at(PublishedPort.LOOPBACK, 0))
                .distinct()
                .toList();
    }

    /** Its container is made, and nothing runs in it. */
    public ResolvedSpec idle() {
        return withoutWantedGpus().withProcess(process().withArguments(List.of()));
    }

    /** The machine alone: for any image, and with nothing that the user gave the workload, which may be secret. */
    public ResolvedSpec shape() {
        VmSpec bare = VmSpec.of(ANY_IMAGE, ProcessSpec.of(List.of()).withWorkingDirectory("/"))
                .with()
                .machine(machine())
                .network(network().forClones())
                .mounts(drives().<MountSpec>map(drive -> new MountSpec.Disk(
                                "", "", drive.readOnly() ? MountSpec.Access.READ : MountSpec.Access.WRITE))
                        .toList())
                .lifecycle(VmSpec.Lifecycle.DEFAULTS.withCaching(lifecycle().caching()))
                .build();
        return new ResolvedSpec(bare, "", gpus == null ? null : gpus.shape());
    }

    /** The machine, with the new volumes that a pool makes ahead, and the user who may come to own them. */
    public ResolvedSpec awaitingCommand() {
        List<MountSpec> drives = drives().toList();
        ResolvedSpec shape = shape().change(bare -> bare.withMounts(drives));
        return drives.isEmpty()
                ? shape
                : shape.withProcess(shape.process().withUser(process().user()));
    }

    private Stream<MountSpec> drives() {
        return mounts().stream().filter(Drives::isDrive);
    }

    private ResolvedSpec withProcess(ProcessSpec changed) {
        return withSpec(spec.withWorkload(spec.workload().withProcess(changed)));
    }
}
