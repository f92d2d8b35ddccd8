package dev.ramet.commands.internal.secret;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.commands.internal.verb.ClientInput;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Store a value, read from standard input, that guests can send to its hosts but never see.",
        footer = "  ramet secret create GITHUB_TOKEN --host github.com --host api.github.com < token")
public final class SecretCreate implements Verb {
    private static final int MAX_INPUT_BYTES = 16 << 10;

    @Option(
            names = "--host",
            paramLabel = "HOST[:PORT]",
            split = ",",
            converter = Values.Allowed.class,
            description = "A server that may be sent the value, over HTTPS; *.DOMAIN is every name below.")
    private List<Destination> hosts = new ArrayList<>();

    @Option(names = "--replace", description = "Change the secret if it exists. Without --host it keeps its hosts.")
    private boolean replace;

    @Parameters(paramLabel = "NAME", description = "By which --secret names it.")
    private String name = "";

    @Override
    public String call(Invocation invocation) {
        if (hosts.isEmpty() && !replace) {
            throw RametException.invalid("give the servers that may be sent the value, with --host");
        }
        if (invocation.client().isTerminal(0)) {
            invocation.progress().notice("Type the value, then Enter and Ctrl-D. It will show on the screen.");
        }
        String value = ClientInput.text(invocation.client(), "the value", MAX_INPUT_BYTES);
        return invocation
                .services()
                .secrets()
                .create(name, value.strip(), hosts, replace)
                .name();
    }
}
