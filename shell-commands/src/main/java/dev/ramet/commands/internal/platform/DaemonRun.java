package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The client does this itself; the class gives it its help. */
@Command(
        description = "Run the daemon in the foreground, as a service manager wants it.",
        footer = "  ramet daemon run")
public final class DaemonRun implements Verb {
    @Option(names = "--replace", description = "End a daemon that already runs, and adopt its VMs.")
    @SuppressWarnings("unused") // The client reads it.
    private boolean replace;

    @Override
    public Object call(Invocation invocation) {
        throw RametException.conflict("a daemon already runs for "
                + invocation.services().home().state() + "; \"ramet daemon stop\" ends it");
    }
}
