package dev.ramet.kubernetes.internal.client;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.support.ServiceLoading;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes clients of the API server. Their callers close them. */
public final class Clients {
    private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    private Clients() {}

    /**
     * A client with the rights and the namespace of this pod's service account.
     *
     * @param server the API server's URL, since the daemon does not inherit the variables that name it
     */
    public static KubernetesClient inCluster(String server) {
        return build(() -> {
            Config config = Config.empty();
            config.setMasterUrl(server);
            config.setCaCertFile(ACCOUNT.resolve("ca.crt").toString());
            config.setNamespace(accountFile("namespace"));
            // The kubelet replaces the token before it expires.
            config.setOauthTokenProvider(() -> accountFile("token"));
            return config;
        });
    }

    /** A client of the kubeconfig that kubectl would read for this caller. Of several in KUBECONFIG, that is the first that exists. */
    public static KubernetesClient of(Caller caller, String namespace) {
        String listed = caller.environment().getOrDefault("KUBECONFIG", "");
        List<Path> files = Stream.of(
                        listed.isEmpty()
                                ? new String[] {caller.environment().getOrDefault("HOME", "") + "/.kube/config"}
                                : listed.split(":", -1))
                .map(caller.directory()::resolve)
                .toList();
        return fromKubeconfig(
                files.stream().filter(Files::isRegularFile).findFirst().orElse(files.getFirst()), namespace);
    }

    /** A client of the file's current context. An empty namespace stands for that context's. */
    public static KubernetesClient fromKubeconfig(Path file, String namespace) {
        if (!Files.isRegularFile(file)) {
            throw RametException.notFound("there is no kubeconfig at " + file);
        }
        return build(() -> {
            Config config = Config.fromKubeconfig(file.toFile());
            if (config.getCurrentContext() == null) {
                throw RametException.invalid(file + " has no current context");
            }
            if (!namespace.isEmpty() || config.getNamespace() == null) {
                config.setNamespace(namespace.isEmpty() ? "default" : namespace);
            }
            return config;
        });
    }

    /** Makes a request, and turns its {@link #failure} into Ramet's. */
    public static <T> T asking(String action, Supplier<T> request) {
        try {
            return request.get();
        } catch (KubernetesClientException e) {
            throw failure(action, e);
        }
    }

    /** What a failed request means to a user. {@code action} follows "cannot". */
    public static RametException failure(String action, KubernetesClientException cause) {
        RametException.Kind kind = switch (cause.getCode()) {
            case 400, 422 -> RametException.Kind.INVALID;
            case 401, 403 -> RametException.Kind.FORBIDDEN;
            case 404 -> RametException.Kind.NOT_FOUND;
            case 409 -> RametException.Kind.CONFLICT;
            default -> RametException.Kind.UNAVAILABLE;
        };
        Throwable root = cause;
        while (root.getCause() != null && root.getCause().getMessage() != null) {
            root = root.getCause();
        }
        String reason = cause.getStatus() != null ? cause.getStatus().getMessage() : root.getMessage();
        return new RametException(kind, "cannot " + action + ": " + reason, cause);
    }

    private static String accountFile(String name) {
        try {
            return Files.readString(ACCOUNT.resolve(name)).strip();
        } catch (IOException e) {
            throw RametException.cannot("read the pod's service account", e);
        }
    }

    private static KubernetesClient build(Supplier<Config> config) {
        return ServiceLoading.in(Clients.class, "use the cluster's settings", () -> {
            try {
                return new KubernetesClientBuilder()
                        .withHttpClientFactory(new JdkHttpClientFactory())
                        .withConfig(config.get())
                        .build();
            } catch (KubernetesClientException e) {
                throw failure("use the cluster's settings", e).as(RametException.Kind.INVALID);
            }
        });
    }
}
