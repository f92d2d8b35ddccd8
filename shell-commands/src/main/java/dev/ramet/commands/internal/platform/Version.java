package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;

@Command(description = "Print Ramet's version.", footer = "  ramet version")
public final class Version implements Verb {
    @Override
    public String call(Invocation invocation) {
        return "ramet " + of(invocation);
    }

    static String of(Invocation invocation) {
        return invocation.services().bundles().getBundle().getVersion().toString();
    }
}
