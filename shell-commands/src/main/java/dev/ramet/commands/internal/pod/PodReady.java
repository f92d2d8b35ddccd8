package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        description = "Exit with 0 if this pod's clone runs and passes its health checks, as a readiness probe.",
        footer = "  ramet pod ready")
public final class PodReady implements Verb {
    /** A probe that waits for the restore makes the pod ready at once, and not a period later. */
    private static final Duration WAIT_FOR_THE_START = Duration.ofSeconds(5);

    private static final Duration POLL = Duration.ofMillis(20);

    @Override
    public String call(Invocation invocation) {
        List<VmInfo> vms = awaitStart(invocation);
        Optional<String> obstacle = vms.isEmpty()
                ? Optional.of("the clone has not started")
                : vms.stream().flatMap(vm -> obstacle(vm).stream()).findFirst();
        invocation.exitWith(obstacle.isPresent() ? 1 : 0);
        return obstacle.orElse("ready");
    }

    /** None if they have not started in time. */
    private static List<VmInfo> awaitStart(Invocation invocation) {
        Instant deadline = Instant.now().plus(WAIT_FOR_THE_START);
        try {
            for (; Instant.now().isBefore(deadline); Thread.sleep(POLL)) {
                if (hasStarted(PodVms.in(invocation), invocation)) {
                    return PodVms.in(invocation);
                }
            }
            return List.of();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private static boolean hasStarted(List<VmInfo> vms, Invocation invocation) {
        return PodVms.isGroup(vms)
                ? invocation.services().groups().get(PodRun.NAME).status() == GroupInfo.Status.UP
                : vms.stream()
                        .anyMatch(vm -> vm.status() != VmInfo.Status.CREATED && vm.status() != VmInfo.Status.STARTING);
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
