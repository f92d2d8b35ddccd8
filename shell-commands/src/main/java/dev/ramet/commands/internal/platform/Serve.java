package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Output;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.HttpServers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Serve the HTTP API, the web console and /metrics until this command is ended.",
        footer = "  ramet serve --listen 127.0.0.1:9477")
public final class Serve implements Verb {
    private static final Duration POLL = Duration.ofMillis(200);

    @Option(
            names = "--listen",
            paramLabel = "[IP:]PORT",
            description = "Without TLS, a loopback address (default: 127.0.0.1, and a free port).")
    private String address = "0";

    @Option(
            names = "--tls-certificate",
            paramLabel = "FILE",
            description = "The server's certificate with its chain, in PEM.")
    private String certificate = "";

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its key, in PEM.")
    private String key = "";

    /** Its client takes it up again, on the same port, after a restart of the daemon. */
    @Override
    public @Nullable Object call(Invocation invocation) {
        Client client = invocation.client();
        boolean announced = client.delivered(Output.Stream.STDOUT) > 0;
        HttpServers.Tls tls = HttpServers.Tls.of(certificate, key, invocation::resolve);
        try {
            while (true) {
                try (HttpServers.Site site = invocation.services().httpServers().open(address, tls)) {
                    address = site.url().getAuthority();
                    client.resumeWith(List.of(
                            "serve", "--listen", address, "--tls-certificate=" + certificate, "--tls-key=" + key));
                    if (!announced) {
                        String url = site.url() + "/?token="
                                + invocation.services().tenants().ownersSecret();
                        invocation.print(url + "\n");
                        announced = true;
                    }
                    while (site.isOpen()) {
                        Thread.sleep(POLL);
                    }
                }
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
