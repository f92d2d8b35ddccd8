package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.Progress;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.EgressOptions;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.LeaseOptions;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Variables;
import dev.ramet.commands.internal.vm.Port;
import dev.ramet.support.Terms;
import dev.ramet.support.syntax.Platforms;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code clone} and {@code fork} share. */
final class CloneOptions {
    @Option(
            names = {"-n", "--count"},
            paramLabel = "COUNT",
            description = "How many clones (default: 1).")
    private int count = 1;

    @Option(
            names = {"-p", "--publish"},
            paramLabel = "SPEC",
            split = ",",
            description = "Publish another port, or one of the snapshot's elsewhere.")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = "--memory-mode",
            paramLabel = "MODE",
            description = "file, lazy, eager or shared (default: file; eager under nested KVM).")
    private String memoryMode = VmSpec.Backends.AUTO;

    @Option(names = "--gpu", paramLabel = "ADDR", description = "Lease this GPU, or with auto any, for each clone.")
    private List<String> gpus = new ArrayList<>();

    @Option(
            names = "--own-address",
            description = "Publish on a loopback address of its own, so that many VMs can use one port.")
    private boolean ownAddress;

    @Option(
            names = {"-l", "--label"},
            paramLabel = "K=V",
            description = "Attach a label.")
    private List<String> labels = new ArrayList<>();

    @Option(
            names = {"-e", "--env"},
            paramLabel = "K=V",
            description = "A variable for restore hooks and later commands.")
    private List<String> environment = new ArrayList<>();

    @Option(
            names = "--platform",
            paramLabel = "OS/ARCH",
            description = "The snapshot's, to emulate a disk from a host of another architecture.")
    private String platform = "";

    @Option(
            names = "--secret",
            paramLabel = "NAME[=VARIABLE]",
            description = "Another secret for a variable in which the snapshot has one.")
    private List<String> secrets = new ArrayList<>();

    @Mixin
    private EgressOptions egress = new EgressOptions();

    @Mixin
    private LeaseOptions lease = new LeaseOptions();

    @Mixin
    private JsonOption json = new JsonOption();

    CloneSpec toSpec(@Nullable String name, String hypervisor, Invocation invocation) {

        return new CloneSpec(
                count,
                name,
                Values.ports(ports, invocation),
                memoryMode,
                hypervisor,
                gpus,
                ownAddress,
                Terms.of(lease.toLease()),
                Values.pairs(labels),
                Variables.of(environment, invocation),
                Platforms.parse(platform),
                egress.toEgress().orElse(null),
                secrets.stream().map(SecretUse::parse).toList());
    }

    Listing<VmInfo> show(List<Vm> clones, CloneSpec spec, Progress progress) {
        if (!ownAddress) {
            clones.forEach(clone -> Port.noteOwnAddress(spec.ports(), clone.info(), progress));
        }
        return json.apply(Listing.lines(clones.stream().map(Vm::info).toList(), VmInfo::name));
    }
}
