package dev.ramet.commands.internal.shell;

import dev.ramet.api.RametException;
import dev.ramet.support.Uninterruptible;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;

/**
 * One of Felix's commands that start or stop bundles, run to its end though the shell is cancelled. Components are activated and
 * deactivated in the command's thread, so an interrupt would leave them half started, or half stopped.
 */
record LifeCycleCommand(CommandProcessor gogo, String name) implements Function {
    /** Gogo looks for a command among the session's variables first. */
    static void installIn(CommandSession session, CommandProcessor gogo) {
        for (String name : List.of("felix:start", "felix:stop", "felix:update", "felix:uninstall")) {
            session.put(name, new LifeCycleCommand(gogo, name));
        }
        // Only this one can be called without its scope: Ramet has commands with the other names.
        session.put("*:uninstall", session.get("felix:uninstall"));
    }

    @Override
    public @Nullable Object execute(CommandSession session, List<Object> arguments) throws Exception {
        FutureTask<@Nullable Object> task =
                new FutureTask<>(() -> original(session).execute(session, arguments));
        Uninterruptible.run(task);
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception failure ? failure : e;
        }
    }

    private Function original(CommandSession session) {
        try (CommandSession withoutVariables = gogo.createSession(session)) {
            if (withoutVariables.get(name) instanceof Function command) {
                return command;
            }
            throw RametException.notFound("Command not found: " + name);
        }
    }
}
