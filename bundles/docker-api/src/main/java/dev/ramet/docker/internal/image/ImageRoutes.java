package dev.ramet.docker.internal.image;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Filters;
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
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pulling, loading, naming, listing and removing images. */
public record ImageRoutes(Services services, ImageCatalog catalog, Scratch scratch) {
    private static final Pattern ABSENT = Pattern.compile("no such image|not found|log in with|no image source");

    private record Loaded(@JsonProperty("stream") String stream) {}

    private record Untagged(String untagged) {}

    private record Deleted(String deleted) {}

    private record Pruned(@Nullable List<Record> imagesDeleted, long spaceReclaimed) {}

    public void addTo(Router router) {
        router.add("POST /images/create", this::pull);
        router.add("POST /images/load", this::load);
        router.add("POST /images/prune", this::prune);
        router.add("POST /images/*/tag", this::tag);
        router.add("GET /images/json", this::list);
        router.add(
                "GET /images/*/history",
                (exchange, name) -> exchange.reply(200, ImageDescriptions.history(catalog.get(name))));
        router.add(
                "GET /images/*/json",
                (exchange, name) -> exchange.reply(200, ImageDescriptions.details(catalog.get(name))));
        router.add("DELETE /images/*", this::remove);
    }

    private void pull(Exchange exchange, String nothing) throws IOException {
        Query query = exchange.query();
        Architecture architecture = Platforms.orOwn(query.text("platform"));
        if (query.text("fromImage").isEmpty()) {
            throw RametException.unsupported("Ramet pulls and loads images, and imports no bare file system");
        }
        String tag = query.text("tag");
        String name = DockerImage.shorten(query.text("fromImage"))
                + (tag.isEmpty() ? "" : (tag.contains(":") ? "@" : ":") + tag);
        Optional<String> before = catalog.find(name).map(DockerImage::id);
        PullProgress progress = new PullProgress(exchange);
        String id = name.startsWith(DockerImage.SNAPSHOTS) || ImageCatalog.isReaper(name)
                ? catalog.get(name).id()
                : fetch(name, architecture, exchange, progress).id();
        progress.notice((before.equals(Optional.of(id))
                        ? "Status: Image is up to date for "
                        : "Status: Downloaded newer image for ")
                + name);
    }

    private Image fetch(String name, Architecture architecture, Exchange exchange, Progress progress)
            throws IOException {
        ImageName full =
                ImageName.parse(name).orElseThrow(() -> RametException.invalid("invalid reference format: " + name));
        services.settings().refresh();
        try (Undo afterwards = new Undo()) {
            Caller caller = RegistryLogin.addTo(
                    services.caller(progress),
                    exchange.header("X-Registry-Auth"),
                    full.registry(),
                    scratch,
                    afterwards);
            return services.images().resolve(name, PullPolicy.ALWAYS, architecture, caller);
        } catch (RametException e) {
            // A registry that cannot be reached says nothing about the image.
            String reason = String.valueOf(e.getMessage());
            throw ABSENT.matcher(reason).find() ? RametException.notFound(reason) : e;
        }
    }

    private void load(Exchange exchange, String nothing) throws IOException {
        try (Undo afterwards = new Undo()) {
            Path archive = scratch.receive(exchange.body(), afterwards);
            for (Image image : services.images().load(archive, services.caller(Progress.SILENT))) {
                List<String> tags = catalog.describe(image).tags();
                for (String line : tags.isEmpty()
                        ? List.of(" ID: " + image.id())
                        : tags.stream().map(tag -> ": " + tag).toList()) {
                    exchange.emit(new Loaded("Loaded image" + line + "\n"));
                }
            }
            exchange.stream(Exchange.JSON);
        }
    }

    private void tag(Exchange exchange, String reference) throws IOException {
        DockerImage image = catalog.get(reference);
        String tag = exchange.query().text("tag");
        String name = DockerImage.shorten(exchange.query().text("repo")) + (tag.isEmpty() ? "" : ":" + tag);
        if (image.snapshot() != null || name.startsWith(DockerImage.SNAPSHOTS)) {
            throw RametException.invalid("a snapshot has the one name that \"ramet snapshot create\" gave it");
        }
        services.images().tag(image.id(), name);
        exchange.reply(201);
    }

    private void list(Exchange exchange, String nothing) throws IOException {
        Predicate<DockerImage> wanted = filters(exchange)
                .any("reference", (image, glob) -> image.tags().stream().anyMatch(tag -> matches(glob, tag)))
                .any(
                        "before",
                        (image, other) ->
                                image.created().isBefore(catalog.get(other).created()))
                .any(
                        "since",
                        (image, other) ->
                                image.created().isAfter(catalog.get(other).created()))
                .flag("dangling", ImageRoutes::isNameless)
                .test();
        Query query = exchange.query();
        // Clients of API 1.40 and older may give the name outside the filters.
        String name = query.text("filter");
        exchange.reply(
                200,
                catalog.list().stream()
                        .filter(wanted)
                        .filter(image -> name.isEmpty() || image.tags().stream().anyMatch(tag -> matches(name, tag)))
                        .map(image -> ImageDescriptions.summary(image, query.flag("shared-size")))
                        .toList());
    }

    private void remove(Exchange exchange, String reference) throws IOException {
        DockerImage image = catalog.get(reference);
        if (image.snapshot() != null) {
            throw RametException.conflict("a snapshot cannot be pulled again, so only \"ramet snapshot rm "
                    + image.snapshot() + "\" removes it");
        }
        String name = DockerImage.shorten(reference);
        // A name such as "db" may be the start of the image's id too.
        boolean isName = image.tags().contains(name + ":latest");
        // A digest that a registry served is no name of the store's, so it stands for the whole image.
        boolean byId = !isName
                && (Digests.hex(image.id()).startsWith(reference.replaceFirst("^sha256:", ""))
                        || catalog.stored(name).isEmpty());
        boolean goes = byId || services.images().get(image.id()).names().size() <= 1;
        if (!exchange.query().flag("force")
                && goes
                && (isUsed(image) || image.tags().size() > 1)) {
            throw RametException.conflict("conflict: unable to delete %s (must be forced) - %s"
                    .formatted(reference, isUsed(image) ? "a container uses it" : "it has several names"));
        }
        services.images().remove(byId ? image.id() : name);
        List<String> left = catalog.find(image.id()).map(DockerImage::tags).orElse(List.of());
        exchange.reply(200, removal(image, left, goes).toList());
    }

    /** What became of an image, given the names that it still has. */
    private static Stream<Record> removal(DockerImage image, List<String> left, boolean gone) {
        return Stream.concat(
                image.tags().stream().filter(tag -> !left.contains(tag)).map(Untagged::new),
                gone ? Stream.of(new Deleted(image.id())) : Stream.empty());
    }

    private void prune(Exchange exchange, String nothing) throws IOException {
        Filters<DockerImage> filters = filters(exchange);
        Predicate<DockerImage> chosen = filters.has("dangling") ? _ -> true : ImageRoutes::isNameless;
        Predicate<DockerImage> wanted = filters.any(
                        "dangling",
                        (image, only) ->
                                isNameless(image) || Set.of("false", "0").contains(only))
                .test();
        List<DockerImage> unused = catalog.list().stream()
                .filter(image -> image.snapshot() == null && chosen.test(image) && wanted.test(image) && !isUsed(image))
                .toList();
        unused.forEach(image -> services.images().remove(image.id()));
        exchange.reply(
                200,
                new Pruned(
                        DockerJson.nullIfEmpty(unused.stream()
                                .flatMap(image -> removal(image, List.of(), true))
                                .toList()),
                        unused.stream().mapToLong(DockerImage::bytes).sum()));
    }

    private boolean isUsed(DockerImage image) {
        return services.vms().list().stream().anyMatch(vm -> vm.info().imageId().equals(image.id()));
    }

    private static Filters<DockerImage> filters(Exchange exchange) {
        return exchange.query()
                .<DockerImage>filters()
                .labels(image -> image.config().labels())
                .until(DockerImage::created);
    }

    private static boolean isNameless(DockerImage image) {
        return image.tags().isEmpty() && image.digests().isEmpty();
    }

    private static boolean matches(String glob, String tag) {
        String pattern = Stream.of(DockerImage.shorten(glob).split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining("[^/]*"));
        return tag.matches(pattern + "(:[^/]*)?");
    }
}
