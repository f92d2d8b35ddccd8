package dev.ramet.e2b.internal.control;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.Lineage;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.e2b.internal.sandbox.Sandbox;
import dev.ramet.e2b.internal.sandbox.Sandboxes;
import dev.ramet.e2b.internal.sandbox.Settings;
import dev.ramet.e2b.internal.sandbox.Templates;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.Digests;
import dev.ramet.support.http.ApiKeys;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.Router;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes, finds and ends the sandboxes and snapshots of an API key's tenant. */
public final class ControlPlane {
    private static final int MAX_FORKS = 100;
    private static final int MAX_KEY_LENGTH = 255;

    private record Connect(
            @Nullable Integer timeout, @Nullable Boolean memory) {}

    private record Timeout(@Nullable Integer timeout) {}

    private record Retention(@Nullable Long pausedRetentionSeconds) {}

    /** No snapshot is taken of a guest that does not answer, whether a healthy one is required or not. */
    private record Pause(@Nullable Boolean memory, boolean requireHealthyGuest) {}

    private record Fork(@Nullable Integer timeout, @Nullable Integer count) {}

    private record NewSnapshot(
            @Nullable String name, @Nullable Boolean memory) {}

    private interface Route {
        void answer(Exchange exchange, Tenant tenant, String name) throws IOException;
    }

    private final Sandboxes sandboxes;
    private final Tenants tenants;
    private final Snapshots snapshots;
    private final Router router = new Router();

    public ControlPlane(Sandboxes sandboxes, Tenants tenants, Snapshots snapshots) {
        this.snapshots = snapshots;
        this.sandboxes = sandboxes;
        this.tenants = tenants;
        for (String version : List.of("", "/v2")) {
            on("POST " + version + "/sandboxes", this::create);
            on("POST " + version + "/sandboxes/{id}/connect", this::connect);
        }
        on("GET /v2/sandboxes", this::list);
        on("GET /sandboxes/{id}", this::describe);
        on("DELETE /sandboxes/{id}", this::kill);
        on("POST /sandboxes/{id}/timeout", this::setTimeout);
        on("PUT /sandboxes/{id}/paused-retention", this::setRetention);
        on("POST /sandboxes/{id}/pause", this::pause);
        on("POST /sandboxes/{id}/fork", this::fork);
        on("GET /sandboxes/{id}/metrics", this::metrics);
        on("POST /sandboxes/{id}/snapshots", this::snapshot);
        on("GET /snapshots", this::listSnapshots);
        on("DELETE /templates/{name}", ControlPlane::removeSnapshot);
    }

    public void handle(Exchange exchange) throws IOException {
        if (!router.handle(exchange)) {
            tenant(exchange);
            throw Wire.unsupported(exchange.method() + " " + exchange.path()
                    + (exchange.path().contains("/templates")
                            ? "; a template is an image or a snapshot of its own"
                            : ""));
        }
    }

    private void on(String methodAndPath, Route route) {
        router.on(methodAndPath, (exchange, name) -> route.answer(exchange, tenant(exchange), name));
    }

    private Tenant tenant(Exchange exchange) {
        return ApiKeys.bearer(exchange, tenants);
    }

    private void create(Exchange exchange, Tenant tenant, String none) throws IOException {
        byte[] body = Wire.body(exchange);
        NewSandbox asked = Wire.read(body, NewSandbox.class);
        Optional<String> key = exchange.header("Idempotency-Key");
        if (key.orElse("").length() > MAX_KEY_LENGTH) {
            throw RametException.invalid("an idempotency key has at most " + MAX_KEY_LENGTH + " characters");
        }
        Settings settings = asked.settings(
                key.map(given -> new Settings.Receipt(given, Digests.of(body))).orElse(null));
        Sandbox sandbox = sandboxes.create(tenant, settings, asked.launch(), timeout(asked.timeout()));
        Wire.reply(exchange, 201, connection(exchange, sandbox));
    }

    private void connect(Exchange exchange, Tenant tenant, String id) throws IOException {
        Connect asked = Wire.read(exchange, Connect.class);
        Sandbox sandbox = sandboxes.connect(tenant, id, timeout(asked.timeout()), Boolean.FALSE.equals(asked.memory()));
        Wire.reply(exchange, 200, connection(exchange, sandbox));
    }

    private void list(Exchange exchange, Tenant tenant, String none) throws IOException {
        Pages.reply(
                exchange,
                sandboxes.matching(
                        Queries.filter(exchange).and(sandbox -> sandbox.tenant().equals(tenant.id()))),
                sandbox -> new Pages.Place(sandbox.started(), sandbox.id()),
                Descriptions::listed);
    }

    private void describe(Exchange exchange, Tenant tenant, String id) throws IOException {
        Wire.reply(exchange, 200, connection(exchange, sandboxes.get(tenant, id)));
    }

    private void kill(Exchange exchange, Tenant tenant, String id) throws IOException {
        sandboxes.kill(tenant, id);
        exchange.reply(204);
    }

    private void setTimeout(Exchange exchange, Tenant tenant, String id) throws IOException {
        Duration timeout = timeout(Wire.read(exchange, Timeout.class).timeout());
        sandboxes.setTimeout(tenant, id, Wire.required("timeout", timeout));
        exchange.reply(204);
    }

    private void setRetention(Exchange exchange, Tenant tenant, String id) throws IOException {
        Long seconds = Wire.read(exchange, Retention.class).pausedRetentionSeconds();
        if (seconds == null) {
            throw Wire.unsupported("pausedRetentionSeconds: null, since every sandbox expires");
        }
        sandboxes.setRetention(tenant, id, NewSandbox.retention(seconds));
        exchange.reply(204);
    }

    private void pause(Exchange exchange, Tenant tenant, String id) throws IOException {
        if (!sandboxes.pause(
                tenant,
                id,
                !Boolean.FALSE.equals(Wire.read(exchange, Pause.class).memory()))) {
            throw RametException.conflict("the sandbox " + id + " is paused already");
        }
        exchange.reply(204);
    }

    private void fork(Exchange exchange, Tenant tenant, String id) throws IOException {
        Fork asked = Wire.read(exchange, Fork.class);
        int count = requireNonNullElse(asked.count(), 1);
        if (count < 1 || count > MAX_FORKS) {
            throw RametException.invalid("count is from 1 to " + MAX_FORKS);
        }
        List<JsonNode> results = sandboxes.fork(tenant, id, count, timeout(asked.timeout())).stream()
                .map(fork -> Wire.object().<JsonNode>set("sandbox", connection(exchange, fork)))
                .toList();
        Wire.reply(exchange, 201, Wire.array(results));
    }

    private void metrics(Exchange exchange, Tenant tenant, String id) throws IOException {
        List<ObjectNode> samples = sandboxes
                .running(sandboxes.get(tenant, id).id())
                .map(running -> Metrics.of(exchange, running))
                .orElse(List.of());
        Wire.reply(exchange, 200, Wire.array(samples));
    }

    private void snapshot(Exchange exchange, Tenant tenant, String id) throws IOException {
        NewSnapshot asked = Wire.read(exchange, NewSnapshot.class);
        if (Boolean.FALSE.equals(asked.memory())) {
            throw Wire.unsupported("memory: false for a snapshot");
        }
        Wire.reply(exchange, 201, Descriptions.snapshot(sandboxes.snapshot(tenant, id, asked.name())));
    }

    private void listSnapshots(Exchange exchange, Tenant tenant, String none) throws IOException {
        Predicate<SnapshotInfo> isOfSource =
                exchange.query("sandboxID").map(this::takenOf).orElse(_ -> true);
        Stream<SnapshotInfo> found = exchange.query("name")
                .map(name -> tenant.findSnapshot(name).stream())
                .orElseGet(() -> tenant.snapshots().stream());
        Pages.reply(
                exchange,
                found.filter(Templates::isTemplate).filter(isOfSource),
                snapshot -> new Pages.Place(snapshot.created(), snapshot.name()),
                Descriptions::snapshot);
    }

    private Predicate<SnapshotInfo> takenOf(String id) {
        String vm = sandboxes.find(id).map(Sandbox::vm).orElse(Sandbox.vmOf(id));
        Map<String, Lineage> lineages = snapshots.lineages();
        return snapshot -> Optional.ofNullable(lineages.get(snapshot.name()))
                .map(Lineage::source)
                .equals(Optional.of(vm));
    }

    /** The sandboxes that were made of it run on. */
    private static void removeSnapshot(Exchange exchange, Tenant tenant, String name) throws IOException {
        SnapshotInfo snapshot = Templates.findSnapshot(tenant, name)
                .orElseThrow(() -> RametException.notFound("there is no snapshot " + name));
        tenant.removeSnapshot(snapshot.name(), true);
        exchange.reply(204);
    }

    private JsonNode connection(Exchange exchange, Sandbox sandbox) {
        return Descriptions.connection(exchange, sandbox, sandboxes.accessToken(sandbox));
    }

    private static @Nullable Duration timeout(@Nullable Integer seconds) {
        if (seconds != null && seconds < 0) {
            throw RametException.invalid("timeout cannot be negative");
        }
        return seconds == null ? null : Duration.ofSeconds(seconds);
    }
}
