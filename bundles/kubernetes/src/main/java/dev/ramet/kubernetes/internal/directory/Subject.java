package dev.ramet.kubernetes.internal.directory;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.support.Json;
import dev.ramet.support.http.ApiKeys;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.Router;
import dev.ramet.support.http.SandboxAddress;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a request to the HTTP API or E2B's is about, as far as that decides its node.
 *
 * @param tenant null for a request to a sandbox itself, which only its node can admit
 * @param key of the holding that it names, if any
 * @param hints the keys of holdings to which it belongs if there are such, as a repeated create does to what it has made
 * @param request the digest of a create's idempotency key
 */
public record Subject(
        Action action,
        @Nullable Tenant tenant,
        @Nullable String key,
        List<String> hints,
        @Nullable String request) {
    private static final Pattern E2B_PATH =
            Pattern.compile("(?:/v[23]|/unstable)?/(sandboxes|snapshots|templates|volumes|secrets)(?:/([^/]*)(/.*)?)?");
    private static final Pattern OWN_PATH = Pattern.compile("/v1/(vms|snapshots)(?:/([^/]*)(/.*)?)?");

    /** What it asks for. */
    public enum Action {
        /** A sandbox's commands, files or ports. */
        TRAFFIC,
        CREATE,
        LIST,
        REMOVE,
        OTHER
    }

    public static boolean isE2bs(Exchange exchange) {
        return SandboxAddress.of(exchange).isPresent()
                || exchange.path().equals("/files")
                || E2B_PATH.matcher(exchange.path()).matches();
    }

    /** It refuses a request that needs a token and has none. */
    public static Subject of(Exchange exchange, Tenants tenants) throws IOException {
        Optional<SandboxAddress> address = SandboxAddress.of(exchange);
        if (address.isPresent()) {
            return naming(
                    Action.TRAFFIC,
                    null,
                    Holding.Kind.SANDBOX.key("", address.get().sandbox()));
        }
        Matcher e2b = E2B_PATH.matcher(exchange.path());
        if (e2b.matches()) {
            return ofE2b(exchange, ApiKeys.bearer(exchange, tenants), e2b);
        }
        Matcher own = OWN_PATH.matcher(exchange.path());
        return own.matches() ? ofOwn(exchange, exchange.tenant(), own) : naming(Action.OTHER, null, null);
    }

    public List<String> keys() {
        return Stream.concat(hints.stream(), Stream.ofNullable(key)).toList();
    }

    /** A field of its JSON. A body that is malformed has none, and is left for a node to refuse. */
    public static JsonNode field(Exchange exchange, String name) throws IOException {
        byte[] body = exchange.peekBody();
        try {
            return Json.MAPPER.readTree(body).path(name);
        } catch (IOException e) {
            return Json.MAPPER.missingNode();
        }
    }

    private static Subject ofE2b(Exchange exchange, Tenant tenant, Matcher path) throws IOException {
        String collection = path.group(1);
        if (path.group(2) != null) {
            String name = Router.decoded(path.group(2));
            return collection.equals("templates")
                    ? ofSnapshot(onItem(exchange, path), tenant, name, null)
                    : naming(onItem(exchange, path), tenant, Holding.Kind.SANDBOX.key(tenant.id(), name));
        }
        return switch (exchange.method() + " " + collection) {
            case "POST sandboxes" -> creating(exchange, tenant, "templateID");
            case "GET sandboxes", "GET snapshots" -> naming(Action.LIST, tenant, null);
            default -> naming(Action.OTHER, tenant, null);
        };
    }

    private static Subject ofOwn(Exchange exchange, Tenant tenant, Matcher path) throws IOException {
        String collection = path.group(1);
        if (path.group(2) != null) {
            String name = Router.decoded(path.group(2));
            return collection.equals("snapshots")
                    ? ofSnapshot(onItem(exchange, path), tenant, name, null)
                    : naming(onItem(exchange, path), tenant, Holding.Kind.VM.key(tenant.id(), name));
        }
        return switch (exchange.method() + " " + collection) {
            case "POST vms" -> creating(exchange, tenant, "snapshot");
            case "POST snapshots" ->
                naming(
                        Action.OTHER,
                        tenant,
                        Holding.Kind.VM.key(tenant.id(), field(exchange, "vm").asText()));
            case "GET vms", "GET snapshots" -> naming(Action.LIST, tenant, null);
            default -> naming(Action.OTHER, tenant, null);
        };
    }

    private static Action onItem(Exchange exchange, Matcher path) {
        return exchange.method().equals("DELETE") && path.group(3) == null ? Action.REMOVE : Action.OTHER;
    }

    private static Subject creating(Exchange exchange, Tenant tenant, String sourceField) throws IOException {
        return ofSnapshot(
                Action.CREATE,
                tenant,
                field(exchange, sourceField).asText(),
                exchange.header("Idempotency-Key")
                        .filter(key -> !key.isBlank())
                        .map(key -> Tenants.requestKey(tenant.id(), key))
                        .orElse(null));
    }

    /** Every node has the templates, but a token's own snapshot of the same name comes first. */
    private static Subject ofSnapshot(Action action, Tenant tenant, String name, @Nullable String request) {
        String own = Holding.Kind.SNAPSHOT.key(tenant.id(), Tenants.ownName(tenant.id(), name));
        List<String> hints = new ArrayList<>();
        if (request != null) {
            hints.add(Holding.Kind.REQUEST.key(tenant.id(), request));
        }
        if (name.isEmpty()
                || tenant.limits()
                        .filter(token -> !token.templates().contains(name))
                        .isEmpty()) {
            hints.add(own);
            return new Subject(action, tenant, null, hints, request);
        }
        return new Subject(action, tenant, own, hints, request);
    }

    private static Subject naming(Action action, @Nullable Tenant tenant, @Nullable String key) {
        return new Subject(action, tenant, key, List.of(), null);
    }
}
