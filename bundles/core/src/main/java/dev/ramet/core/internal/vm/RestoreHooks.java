package dev.ramet.core.internal.vm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.support.Deadline;
import dev.ramet.support.RawText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What the image and the user want run in a VM that has been restored: first the image's, as root. */
final class RestoreHooks {
    private static final int SHOWN_CHARACTERS = 1000;

    private RestoreHooks() {}

    static void run(VmRecord vm, Agent agent) {
        if (agent.hasRestoreHooks()) {
            await(agent.builtIn(asRoot(vm, List.of("hooks"))), agent.timeout());
        }
        List<String> own = vm.blueprint().restoreHook();
        if (!own.isEmpty()) {
            await(
                    agent.exec(Blueprints.exec(vm, ProcessSpec.of(own), Vm.Place.CONTAINER), Vm.Place.CONTAINER, false),
                    agent.timeout());
        }
    }

    private static ProcessSpec asRoot(VmRecord vm, List<String> arguments) {
        return Blueprints.exec(
                vm, new ProcessSpec(arguments, List.of(), "", "0:0", null, false, false), Vm.Place.CONTAINER);
    }

    private static void await(GuestChannel hook, Duration limit) {
        StringBuilder said = new StringBuilder();

        try (hook;
                Deadline deadline = new Deadline(limit, hook::close)) {
            for (Optional<Output> output = hook.next(); output.isPresent(); output = hook.next()) {
                said.append(UTF_8.decode(output.get().bytes()))
                        .delete(0, Math.max(0, said.length() - SHOWN_CHARACTERS));
            }
            if (deadline.expired()) {
                throw new RametException("a restore hook did not end within " + limit.toSeconds() + " s");
            }
            if (hook.exitStatus() != 0) {
                throw new RametException("a restore hook ended with status %d: %s"
                        .formatted(
                                hook.exitStatus(), RawText.tame(said.toString()).strip()));
            }
        }
        Trace.mark("run a restore hook");
    }
}
