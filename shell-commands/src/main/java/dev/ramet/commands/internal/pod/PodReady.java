package dev.ramet.commands.internal.pod;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        description = "Exit with 0 if this pod's clone runs and passes its health checks, as a readiness probe.",
        footer = "  ramet pod ready")
public final class PodReady implements Verb {
    @Override
    public String call(Invocation invocation) {
        Optional<String> obstacle = obstacle(PodVms.in(invocation), invocation);
        invocation.exitWith(obstacle.isPresent() ? 1 : 0);
        return obstacle.orElse("ready");
    }

    private static Optional<String> obstacle(List<VmInfo> vms, Invocation invocation) {
        if (vms.isEmpty()
                || (PodVms.isGroup(vms)
                        && invocation.services().groups().get(PodRun.NAME).status() != GroupInfo.Status.UP)) {
            return Optional.of("the clone has not started");
        }
        return vms.stream().flatMap(vm -> obstacle(vm).stream()).findFirst();
    }

    /** A service that has done its job and ended well stands in nobody's way. */
    private static Optional<String> obstacle(VmInfo vm) {
        if (vm.status() == VmInfo.Status.EXITED
                && !vm.name().equals(PodRun.NAME)
                && Integer.valueOf(0).equals(vm.exitCode())) {
            return Optional.empty();
        }
        if (vm.status() != VmInfo.Status.RUNNING) {
            return Optional.of(vm.name() + " is " + Rendering.word(vm.status()));
        }
        return Optional.ofNullable(vm.health())
                .filter(health -> health != VmInfo.Health.HEALTHY)
                .map(health -> "the health of " + vm.name() + " is " + Rendering.word(health));
    }
}
