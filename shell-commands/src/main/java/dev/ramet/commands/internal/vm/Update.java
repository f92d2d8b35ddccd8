package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.EgressOptions;
import dev.ramet.commands.internal.verb.Invocation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description =
                "Change a container's limits, within its machine's size, its restart policy or its egress policy.",
        footer = {"  ramet update --memory 256m --restart always db", "  ramet update --allow pypi.org job"})
public final class Update extends EachVm {
    @Mixin
    private QuotaOptions quota = new QuotaOptions();

    @Option(
            names = "--restart",
            paramLabel = "POLICY",
            description = "no, always, unless-stopped or on-failure[:COUNT].")
    private @Nullable String restart;

    @Mixin
    private EgressOptions egress = new EgressOptions();

    @Override
    boolean appliesTo(VmInfo.Status status) {
        return true;
    }

    @Override
    void act(Vm vm, Invocation invocation) {
        Optional<RestartPolicy> policy = Optional.ofNullable(restart).map(RestartPolicy::parse);
        Optional<Egress> rules = egress.toEgress();
        // A policy that does not suit the VM is refused before anything is changed.
        policy.ifPresent(vm.spec().lifecycle()::withRestart);
        if (!quota.toQuota().equals(Quota.NONE)) {
            vm.update(quota.toQuota());
        } else if (policy.isEmpty() && rules.isEmpty()) {
            throw RametException.invalid("give a limit, --restart, --egress or --allow");
        }
        rules.ifPresent(vm::setEgress);
        policy.ifPresent(vm::setRestartPolicy);
    }
}
