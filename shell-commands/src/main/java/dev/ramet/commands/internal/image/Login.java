package dev.ramet.commands.internal.image;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.commands.internal.verb.ClientInput;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Log in to a registry. The login is Podman's and skopeo's too.",
        footer = "  ramet login -u ada --password-stdin registry.example < token")
public final class Login implements Verb {
    private static final int MAX_PASSWORD_BYTES = 1 << 16;

    @Option(
            names = {"-u", "--username"},
            required = true,
            paramLabel = "NAME",
            description = "The user.")
    private String user = "";

    @Option(
            names = {"-p", "--password"},
            paramLabel = "TEXT",
            description = "The password, which other users of this host can see.")
    private @Nullable String password;

    @Option(names = "--password-stdin", description = "Read it from standard input.")
    private boolean fromInput;

    @Parameters(arity = "0..1", paramLabel = "REGISTRY", description = "Its host (default: docker.io).")
    private String registry = "docker.io";

    @Override
    public String call(Invocation invocation) {
        if (fromInput == (password != null)) {
            throw RametException.invalid("give either --password-stdin or --password");
        }
        invocation
                .services()
                .builder()
                .login(registry, user, password != null ? password : read(invocation.client()), invocation.caller());
        return "Login Succeeded";
    }

    private static String read(Client client) {
        return ClientInput.text(client, "the password", MAX_PASSWORD_BYTES).replaceFirst("\n+$", "");
    }
}
