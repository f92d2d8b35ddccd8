package dev.ramet.core.internal.launch;

import dev.ramet.api.Trace;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.link.GuestCommand;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmRecord;
import java.time.Duration;
import java.util.List;

/** What the image and the user want run in a VM that has been restored: first the image's, as root. */
final class RestoreHooks {

    private RestoreHooks() {}

    static void run(VmRecord vm, Agent agent) {
        if (agent.hasRestoreHooks()) {
            await(agent.builtIn(asRoot(vm, List.of("hooks"))), agent.timeout());
        }
        List<String> own = vm.spec().workload().restoreHook();
        if (!own.isEmpty()) {
            await(
                    agent.exec(
                            SpecResolver.exec(vm, ProcessSpec.of(own), Vm.Place.CONTAINER), Vm.Place.CONTAINER, false),
                    agent.timeout());
        }
    }

    private static ProcessSpec asRoot(VmRecord vm, List<String> arguments) {
        return SpecResolver.exec(
                vm, new ProcessSpec(arguments, List.of(), "", "0:0", null, false, false), Vm.Place.CONTAINER);
    }

    private static void await(GuestChannel hook, Duration limit) {
        GuestCommand.finish(hook, "a restore hook", limit);
        Trace.mark("run a restore hook");
    }
}
