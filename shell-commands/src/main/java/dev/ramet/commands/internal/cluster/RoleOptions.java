package dev.ramet.commands.internal.cluster;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.support.service.ClusterRoles;
import dev.ramet.support.service.HttpServers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** What a node and a gateway are both told, and how either lasts until its pod is to end. */
final class RoleOptions {
    private static final int SIGINT = 2;

    @Option(
            names = "--service",
            paramLabel = "NAME",
            required = true,
            description = "The service's lease, and its pods' label.")
    private String service = "";

    @Option(
            names = "--api-server",
            paramLabel = "URL",
            description = "Kubernetes's (default: the one that the pod's variables name).")
    private String apiServer = "";

    @Option(names = "--port", paramLabel = "PORT", description = "Of all the service's pods (default: 8443).")
    private int port = 8443;

    @Option(
            names = "--node-tls",
            paramLabel = "DIR",
            required = true,
            description = "Has the nodes' tls.crt, and for a node its tls.key.")
    private String nodeTls = "";

    @Option(names = "--ending", hidden = true)
    private boolean isEnding;

    /** The daemon shows the certificate in that folder, or with an empty name the nodes'. */
    ClusterRoles.Place place(Invocation invocation, String tls) {
        Client client = invocation.client();
        Path own = invocation.resolve(tls.isEmpty() ? nodeTls : tls);
        return new ClusterRoles.Place(
                apiServer.isEmpty() ? podsApiServer(client.environment()) : apiServer,
                service,
                port,
                invocation.resolve(nodeTls).resolve("tls.crt"),
                new HttpServers.Tls(own.resolve("tls.crt"), own.resolve("tls.key")),
                line -> client.notify(line + "\n"));
    }

    /** Its client takes it up again after a crash of the daemon, since the container's end would be that of its VMs. */
    void serve(Client client, List<String> command, Supplier<ClusterRoles.Role> start) {
        List<String> again = Stream.concat(
                        command.stream(),
                        Stream.of(
                                "--service=" + service,
                                "--api-server=" + apiServer,
                                "--port=" + port,
                                "--node-tls=" + nodeTls))
                .toList();
        try (ClusterRoles.Role role = start.get()) {
            if (!isEnding) {
                client.resumeWith(again);
                awaitSignal(client);
            }
            client.resumeWith(
                    Stream.concat(again.stream(), Stream.of("--ending")).toList());
            client.notify("ending\n");
            role.drain();
        }
    }

    private static String podsApiServer(Map<String, String> environment) {
        String host = environment.get("KUBERNETES_SERVICE_HOST");
        if (host == null) {
            throw RametException.invalid(
                    "this command runs in a pod of Ramet's Helm chart, and KUBERNETES_SERVICE_HOST is not set");
        }
        return "https://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443");
    }

    private static void awaitSignal(Client client) {
        CountDownLatch ended = new CountDownLatch(1);
        client.listen(Set.of(Client.Mode.SIGNALS), new Client.Listener() {
            @Override
            public void input(long offset, byte[] bytes) {}

            @Override
            public void inputEnded() {}

            @Override
            public void resized(TerminalSize size) {}

            @Override
            public void signalled(int signal) {
                if (signal == Signals.TERM || signal == SIGINT) {
                    ended.countDown();
                }
            }
        });
        client.notify("serving\n");
        try {
            ended.await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
