package dev.ramet.docker.internal.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.BuildSpec;
import dev.ramet.api.image.Image;
import dev.ramet.api.network.Resolver;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.oci.ImageName;
import dev.ramet.support.Digests;
import dev.ramet.support.Undo;
import dev.ramet.support.syntax.Platforms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Building images, and sending them elsewhere. */
public record BuildRoutes(Services services, ImageCatalog catalog, Scratch scratch) {
    private record Line(@JsonProperty("stream") String text) {}

    private record Result(@JsonProperty("aux") Object value) {}

    private record Built(@JsonProperty("ID") String id) {}

    private record Pushed(String tag, String digest) {}

    private record LoggedIn(String status) {}

    private record Pruned(long spaceReclaimed) {}

    public void addTo(Router router) {
        router.add("POST /build", this::build);
        router.add("POST /build/prune", (exchange, _) -> {
            long bytes = services.builder().cacheBytes();
            services.builder().clearCache();
            exchange.reply(200, new Pruned(bytes));
        });
        router.add(
                "GET /images/get",
                (exchange, _) -> save(exchange, exchange.query().texts("names")));
        router.add("GET /images/*/get", (exchange, name) -> save(exchange, List.of(name)));
        router.add("POST /images/*/push", this::push);
        router.add("POST /auth", this::login);
        String noBuildKit =
                "Ramet builds with Buildah, and does not speak BuildKit's protocol; set DOCKER_BUILDKIT=0, as \"ramet env docker\" does";
        router.refuse("POST /session", noBuildKit);
        router.refuse("POST /grpc", noBuildKit);
    }

    private void build(Exchange exchange, String nothing) throws IOException {
        Query query = exchange.query();
        Platforms.requireBuildable(query.text("platform"));
        if (!query.text("networkmode").matches("|default|bridge|none")
                || query.flag("squash")
                || query.text("version").equals("2")) {
            throw RametException.invalid(
                    "a build has its own network or none, is not squashed, and does not use BuildKit");
        } else if (!query.text("remote").isEmpty() && !BuildSpec.isRemote(query.text("remote"))) {
            throw RametException.invalid("\"" + query.text("remote") + "\" is not a URL");
        }
        try (Undo afterwards = new Undo()) {
            Path context = scratch.receive(exchange.body(), afterwards);
            BuildSpec spec = BuildSpec.of(query.text("remote").isEmpty() ? context.toString() : query.text("remote"))
                    .with()
                    .file(query.text("dockerfile"))
                    .tags(query.texts("t").stream()
                            .filter(tag -> !tag.isEmpty())
                            .map(DockerImage::shorten)
                            .toList())
                    .target(query.text("target"))
                    .arguments(pairs(query, "buildargs"))
                    .labels(pairs(query, "labels"))
                    .hosts(Resolver.Host.parse(query.texts("extrahosts")))
                    .noCache(query.flag("nocache"))
                    .pull(query.flag("pull"))
                    .offline(query.text("networkmode").equals("none"))
                    .build();
            exchange.stream(Exchange.JSON);
            Progress progress =
                    query.flag("q") ? Progress.SILENT : new PullProgress(exchange, line -> new Line(line + "\n"));
            Image image = services.builder()
                    .build(
                            spec,
                            RegistryLogin.addAllTo(
                                    services.caller(progress),
                                    exchange.header("X-Registry-Config"),
                                    scratch,
                                    afterwards));
            exchange.emit(new Result(new Built(image.id())));
            // Clients look for these words.
            exchange.emit(new Line((query.flag("q")
                            ? image.id()
                            : "Successfully built " + Digests.hex(image.id()).substring(0, 12))
                    + "\n"));
            spec.tags().forEach(tag -> progress.notice("Successfully tagged " + tag));
        }
    }

    /** A key with no value is one that the client did not have. */
    private static Map<String, String> pairs(Query query, String name) {
        return DockerJson.parse(query.text(name).getBytes(UTF_8), "the parameter " + name)
                .propertyStream()
                .filter(pair -> !pair.getValue().isNull())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, pair -> pair.getValue().asText()));
    }

    private void save(Exchange exchange, List<String> names) throws IOException {
        names.forEach(this::requireStored);
        services.builder()
                .save(
                        names.stream().map(DockerImage::shorten).toList(),
                        exchange.stream("application/x-tar"),
                        services.caller(Progress.SILENT));
    }

    private void push(Exchange exchange, String repository) throws IOException {
        String asked = exchange.query().text("tag");
        String stem = DockerImage.shorten(repository) + ":";
        List<String> names = asked.isEmpty()
                ? catalog.list().stream()
                        .flatMap(image -> image.tags().stream())
                        .filter(tag -> tag.startsWith(stem))
                        .toList()
                : List.of(stem + asked);
        for (String name : names.isEmpty() ? List.of(repository) : names) {
            requireStored(name);
            try (Undo afterwards = new Undo()) {
                Progress progress = new PullProgress(exchange);
                ImageName full = ImageName.parse(name)
                        .orElseThrow(() -> RametException.invalid("invalid reference format: " + name));
                String digest = services.builder()
                        .push(
                                name,
                                name,
                                RegistryLogin.addTo(
                                        services.caller(progress),
                                        exchange.header("X-Registry-Auth"),
                                        full.registry(),
                                        scratch,
                                        afterwards));
                progress.notice(full.version().substring(1) + ": digest: " + digest);
                exchange.emit(new Result(new Pushed(full.version().substring(1), digest)));
            }
        }
    }

    /** The client keeps the login itself, and only has it checked. */
    private void login(Exchange exchange, String nothing) throws IOException {
        Fields request = exchange.fields();
        try (Undo afterwards = new Undo()) {
            services.builder()
                    .login(
                            RegistryLogin.registryOf(request.text("serveraddress")),
                            request.text("username"),
                            request.text("password"),
                            RegistryLogin.withNone(services.caller(Progress.SILENT), scratch, afterwards));
        } catch (RametException e) {
            throw String.valueOf(e.getMessage()).contains("invalid username")
                    ? new DockerError(401, String.valueOf(e.getMessage()))
                    : e;
        }
        exchange.reply(200, new LoggedIn("Login Succeeded"));
    }

    private void requireStored(String name) {
        if (catalog.get(name).snapshot() != null) {
            throw RametException.invalid("a snapshot is no image; \"ramet snapshot export\" and \"push\" move one");
        }
    }
}
