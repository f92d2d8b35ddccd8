package dev.ramet.docker.internal.container;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.image.DockerImage;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.oci.tar.TarWriter;
import dev.ramet.support.ProcessTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What is in a container: its processes, and its files as changes, as an archive or as an image. */
public record ContentRoutes(Services services, Containers containers) {
    private record Change(String path, int kind) {}

    private record Committed(String id) {}

    public void addTo(Router router) {
        router.add(
                "GET /containers/*/top",
                (exchange, name) -> exchange.reply(
                        200,
                        ProcessTable.of(
                                containers.get(name).requireRunning().vm().processes(),
                                exchange.query().text("ps_args"))));
        router.add(
                "GET /containers/*/changes",
                (exchange, name) -> exchange.reply(
                        200,
                        containers.get(name).vm().changes().stream()
                                .map(change -> new Change(
                                        change.path(),
                                        switch (change.kind()) {
                                            case CHANGED -> 0;
                                            case ADDED -> 1;
                                            case DELETED -> 2;
                                        }))
                                .toList()));
        router.add("GET /containers/*/export", this::export);
        router.add("POST /commit", this::commit);
    }

    private void export(Exchange exchange, String name) throws IOException {
        Container container = containers.get(name);
        container.vm().exportFiles(tar -> TarWriter.rewritePlainly(tar, exchange.stream("application/x-tar")));
        containers.announce(container, "export");
    }

    private void commit(Exchange exchange, String nothing) throws IOException {
        Query query = exchange.query();
        Container container = containers.get(query.text("container"));
        Fields config = exchange.fields();
        List<String> changes = new ArrayList<>();
        for (String entry : config.texts("Env")) {
            String[] parts = entry.split("=", 2);
            if (parts.length < 2) {
                throw RametException.invalid("the variable " + entry + " has no value, and a commit cannot unset one");
            }
            changes.add("ENV " + parts[0] + "=" + quoted(parts[1]));
        }
        config.textsByKey("Labels").forEach((key, value) -> changes.add("LABEL " + quoted(key) + "=" + quoted(value)));
        for (String key : List.of("Entrypoint", "Cmd")) {
            if (config.has(key)) {
                changes.add(key + " " + DockerJson.MAPPER.writeValueAsString(config.texts(key)));
            }
        }
        config.refuseTheRest();
        query.texts("changes").stream()
                .flatMap(String::lines)
                .filter(line -> !line.isBlank())
                .forEach(changes::add);
        String tag = query.text("tag");
        List<String> tags = query.text("repo").isEmpty()
                ? List.of()
                : List.of(DockerImage.shorten(query.text("repo")) + (tag.isEmpty() ? "" : ":" + tag));
        Image image = services.builder()
                .commit(
                        container.vm(),
                        tags,
                        changes,
                        query.text("author"),
                        query.text("comment"),
                        services.caller(Progress.SILENT));
        containers.announce(container, "commit");
        exchange.reply(201, new Committed(image.id()));
    }

    /** As one word of a Dockerfile. */
    private static String quoted(String text) {
        return '"' + text.replaceAll("[\"$\\\\]", "\\\\$0") + '"';
    }
}
