package dev.ramet.docker.internal.resource;

import dev.ramet.api.RametException;
import dev.ramet.api.service.VolumeInfo;
import dev.ramet.api.service.Volumes;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.http.Filters;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Named volumes. They are shared ones by default, since a client may start a second container on one at any time. */
public final class VolumeRoutes {
    private static final String LOCAL = "local";
    private static final String ANONYMOUS = "com.docker.volume.anonymous";

    /** Compose makes all of a volume's containers before it starts any, so core can tell whether a disk will do. */
    private static final String OF_COMPOSE = "com.docker.compose.volume";

    /** For a disk, what stands for its mount point is that file. */
    public record Volume(
            String name,
            String driver,
            String mountpoint,
            Instant createdAt,
            Map<String, String> labels,
            String scope,
            Map<String, String> options) {}

    private record Listed(List<Volume> volumes, List<String> warnings) {}

    private record Pruned(@Nullable List<String> volumesDeleted, long spaceReclaimed) {}

    private final Volumes volumes;

    public VolumeRoutes(Services services) {
        volumes = services.volumes();
    }

    public void addTo(Router router) {
        router.add("GET /volumes", this::list);
        router.add("POST /volumes/create", this::create);
        router.add("POST /volumes/prune", this::prune);
        router.add("GET /volumes/*", (exchange, name) -> exchange.reply(200, describe(get(name))));
        router.add("DELETE /volumes/*", this::remove);
    }

    private void list(Exchange exchange, String nothing) throws IOException {
        Predicate<VolumeInfo> wanted = filters(exchange)
                .found("name", volume -> List.of(volume.name()))
                .equal("driver", _ -> LOCAL)
                .flag("dangling", volume -> volume.vms().isEmpty())
                .test();
        exchange.reply(
                200,
                new Listed(
                        volumes.list().stream()
                                .filter(wanted)
                                .map(this::describe)
                                .toList(),
                        List.of()));
    }

    private void create(Exchange exchange, String nothing) throws IOException {
        Fields request = exchange.fields();
        String asked = request.text("Name");
        Map<String, String> given = new TreeMap<>(request.textsByKey("Labels"));
        request.allow("Driver", LOCAL);
        Fields options = request.object("DriverOpts");
        String shared = options.text("shared");
        request.refuseTheRest();
        String name = asked.isEmpty() ? UUID.randomUUID().toString().replace("-", "") : asked;
        if (asked.isEmpty()) {
            given.put(ANONYMOUS, "");
        }
        createIfMissing(name, given, shared.isEmpty() ? !given.containsKey(OF_COMPOSE) : Boolean.parseBoolean(shared));
        exchange.reply(201, describe(get(name)));
    }

    /** Returns whether it was missing. */
    public synchronized boolean createIfMissing(String name, Map<String, String> labels, boolean shared) {
        if (volumes.exists(name)) {
            return false;
        }
        if (shared) {
            volumes.createShared(name, 0);
        } else {
            volumes.create(name, 0);
        }
        try (Undo undo = new Undo()) {
            undo.add(() -> volumes.remove(name, false));
            volumes.setLabels(name, labels);
            undo.keep();
        }
        return true;
    }

    /** Docker's force only forgives a volume that is not there. */
    private void remove(Exchange exchange, String name) throws IOException {
        if (volumes.exists(name) || !exchange.query().flag("force")) {
            volumes.remove(get(name).name(), false);
        }
        exchange.reply(204);
    }

    /** One with a name of the user's goes only if all are asked for. */
    private void prune(Exchange exchange, String nothing) throws IOException {
        Predicate<VolumeInfo> anonymous = volume -> describe(volume).labels().containsKey(ANONYMOUS);
        Filters<VolumeInfo> filters = filters(exchange);
        Predicate<VolumeInfo> wanted = filters.has("all")
                ? filters.any("all", (volume, all) -> Set.of("true", "1").contains(all) || anonymous.test(volume))
                        .test()
                : filters.test().and(anonymous);
        List<VolumeInfo> unused = volumes.list().stream()
                .filter(volume -> volume.vms().isEmpty() && wanted.test(volume))
                .toList();
        unused.forEach(volume -> volumes.remove(volume.name(), false));
        exchange.reply(
                200,
                new Pruned(
                        DockerJson.nullIfEmpty(
                                unused.stream().map(VolumeInfo::name).toList()),
                        unused.stream().mapToLong(VolumeInfo::diskBytes).sum()));
    }

    private VolumeInfo get(String name) {
        if (!volumes.exists(name)) {
            throw RametException.notFound("get " + name + ": no such volume");
        }
        return volumes.get(name);
    }

    private Filters<VolumeInfo> filters(Exchange exchange) {
        return exchange.query()
                .<VolumeInfo>filters()
                .labels(volume -> describe(volume).labels());
    }

    public Volume describe(VolumeInfo volume) {
        return new Volume(
                volume.name(),
                LOCAL,
                volumes.diskOf(volume.name()).toString(),
                volume.created(),
                volume.anonymous() ? Map.of(ANONYMOUS, "") : volume.labels(),
                LOCAL,
                volume.shared() ? Map.of("shared", "true") : Map.of());
    }
}
