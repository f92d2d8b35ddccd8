package dev.ramet.e2b.internal.envd;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.PortConnection;
import dev.ramet.api.vm.Vm;
import dev.ramet.e2b.internal.sandbox.Sandbox;
import dev.ramet.e2b.internal.sandbox.Sandboxes;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.http.SandboxAddress;
import dev.ramet.support.service.Tenant;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Admits the requests to one sandbox, and hands each to a service or to a port of the guest. */
public final class SandboxTraffic implements AutoCloseable {
    private static final String ACCESS_TOKEN = "X-Access-Token";
    private static final String TRAFFIC_TOKEN = "E2b-Traffic-Access-Token";
    private static final List<String> WITHHELD =
            List.of(TRAFFIC_TOKEN, SandboxAddress.SANDBOX_HEADER, SandboxAddress.PORT_HEADER);

    /** The clients know a sandbox that does not run by these words. */
    private static final String NOT_FOUND = "The sandbox was not found";

    /** Returns the answer of a unary call, and an empty object at the end of a streaming one. */
    private interface Body {
        JsonNode answer(ConnectCall call, Target target) throws IOException;
    }

    private record Procedure(boolean isStreaming, Body body) {}

    private final Sandboxes sandboxes;
    private final Watches watches = new Watches();
    private final Map<String, Procedure> procedures = Map.ofEntries(
            unary("/process.Process/List", (_, target) -> ProcessService.list(target)),
            streaming("/process.Process/Start", ProcessService::start),
            streaming("/process.Process/Connect", ProcessService::connect),
            unary("/process.Process/Update", ProcessService::update),
            unary("/process.Process/SendInput", ProcessService::sendInput),
            streaming("/process.Process/StreamInput", ProcessService::streamInput),
            unary("/process.Process/CloseStdin", ProcessService::closeStdin),
            unary("/process.Process/SendSignal", ProcessService::sendSignal),
            unary("/filesystem.Filesystem/Stat", FilesystemService::stat),
            unary("/filesystem.Filesystem/ListDir", FilesystemService::listDir),
            unary("/filesystem.Filesystem/MakeDir", FilesystemService::makeDir),
            unary("/filesystem.Filesystem/Move", FilesystemService::move),
            unary("/filesystem.Filesystem/Remove", FilesystemService::remove),
            streaming("/filesystem.Filesystem/WatchDir", Watches::watchDir),
            unary("/filesystem.Filesystem/CreateWatcher", watches::createWatcher),
            unary("/filesystem.Filesystem/GetWatcherEvents", watches::getWatcherEvents),
            unary("/filesystem.Filesystem/RemoveWatcher", watches::removeWatcher));

    public SandboxTraffic(Sandboxes sandboxes) {
        this.sandboxes = sandboxes;
    }

    @Override
    public void close() {
        watches.close();
    }

    /** A signed URL does not name its sandbox when all have one address, so its signature has to. */
    public void handleUnaddressed(Exchange exchange) throws IOException {
        Sandbox signer = Signature.of(exchange)
                .flatMap(signature -> sandboxes
                        .matching(sandbox -> signature.isBy(sandboxes.accessToken(sandbox)))
                        .findFirst())
                .orElseThrow(() -> HttpError.unauthorized("the signature is missing, or is that of no sandbox"));
        handle(exchange, new SandboxAddress(signer.id(), SandboxAddress.ENVD));
    }

    public void handle(Exchange exchange, SandboxAddress address) throws IOException {
        Procedure procedure = address.port() == SandboxAddress.ENVD ? procedures.get(exchange.path()) : null;
        if (procedure != null) {
            call(exchange, address, procedure);
            return;
        }
        Optional<Target> target = admit(exchange, address);
        if (target.isEmpty()) {
            badGateway(exchange, address, NOT_FOUND);
        } else if (address.port() != SandboxAddress.ENVD) {
            relay(exchange, address, target.get().vm());
        } else {
            switch (exchange.method() + " " + exchange.path()) {
                case "GET /health" -> exchange.reply(204);
                case "GET /files" -> FileTransfers.download(exchange, target.get());
                case "POST /files" -> FileTransfers.upload(exchange, target.get());
                default -> throw Wire.unsupported(exchange.method() + " " + exchange.path() + " in a sandbox");
            }
        }
    }

    private void call(Exchange exchange, SandboxAddress address, Procedure procedure) throws IOException {
        ConnectCall call = new ConnectCall(exchange);
        Optional<Target> target = Optional.empty();
        try {
            call.require(procedure.isStreaming());
            target = admit(exchange, address);
            call.finish(procedure
                    .body()
                    .answer(
                            call,
                            target.orElseThrow(() -> new ConnectError(ConnectError.Code.UNAVAILABLE, NOT_FOUND))));
        } catch (ConnectError e) {
            call.fail(e);
        } catch (HttpError e) {
            call.fail(ConnectError.of(e));
        } catch (RametException e) {
            call.fail(
                    target.filter(Target::hasEnded).isPresent()
                            ? ConnectError.sandboxEnded()
                            : ConnectError.of(HttpError.of(e)));
        }
    }

    /** Empty unless the sandbox runs, or is resumed by this. A probe of its health does not resume it. */
    private Optional<Target> admit(Exchange exchange, SandboxAddress address) {
        Optional<Sandbox> found = sandboxes.find(address.sandbox());
        Optional<Tenant> bearer = found.flatMap(sandboxes::tenantOf);
        if (found.isEmpty() || bearer.isEmpty()) {
            return Optional.empty();
        }
        Sandbox sandbox = found.get();
        Tenant tenant = bearer.get();
        String token = sandbox.trafficToken();
        boolean isForEnvd = address.port() == SandboxAddress.ENVD;
        if (isForEnvd) {
            requireAccess(exchange, sandboxes.accessToken(sandbox));
        } else if (token != null
                && !Signature.isSameSecret(token, exchange.header(TRAFFIC_TOKEN).orElse(""))) {
            throw RametException.forbidden("this sandbox's ports need its traffic token in " + TRAFFIC_TOKEN);
        }
        exchange.chargeTo(tenant);
        if (sandbox.isPaused()
                && sandbox.settings().autoResume()
                && !sandbox.rebootsOnResume()
                && !(isForEnvd && exchange.path().equals("/health"))) {
            sandboxes.connect(tenant, sandbox.id(), null, false);
        }
        return sandboxes
                .running(sandbox.id())
                .map(running -> new Target(
                        sandboxes, tenant, running.sandbox(), running.vm(), isForEnvd ? user(exchange) : ""));
    }

    private static void requireAccess(Exchange exchange, String accessToken) {
        if (!Signature.isSameSecret(accessToken, exchange.header(ACCESS_TOKEN).orElse(""))) {
            Signature.of(exchange)
                    .filter(signature -> signature.isBy(accessToken))
                    .orElseThrow(() -> HttpError.unauthorized("the sandbox's access token is missing or wrong"))
                    .requireCurrent();
        }
    }

    /** Files name their user in the URL, where a signature covers it, and calls name theirs as a login with no password. */
    private static String user(Exchange exchange) {
        if (exchange.path().equals("/files")) {
            return exchange.query("username").orElse("");
        }
        try {
            return exchange.header("Authorization")
                    .filter(value -> value.startsWith("Basic "))
                    .map(value -> new String(Base64.getDecoder().decode(value.substring("Basic ".length())), UTF_8))
                    .map(login -> login.split(":", -1)[0])
                    .orElse("");
        } catch (IllegalArgumentException e) {
            throw HttpError.unauthorized("the user's name is not in Base64");
        }
    }

    private static void relay(Exchange exchange, SandboxAddress address, Vm vm) throws IOException {
        PortConnection connection;
        try {
            connection = vm.dial(address.port());
        } catch (RametException e) {
            if (e.kind() != RametException.Kind.UNAVAILABLE) {
                throw e;
            }
            badGateway(exchange, address, "The sandbox is running but port is not open");
            return;
        }
        try (connection) {
            exchange.relayTo(connection.input(), connection.output(), WITHHELD);
        } catch (RametException e) {
            // The connection is the guest's by now, so it can only be broken.
            throw new IOException(e);
        }
    }

    private static void badGateway(Exchange exchange, SandboxAddress address, String message) throws IOException {
        Wire.reply(
                exchange,
                502,
                Wire.error(502, message).put("sandboxId", address.sandbox()).put("port", address.port()));
    }

    private static Map.Entry<String, Procedure> unary(String path, Body body) {
        return Map.entry(path, new Procedure(false, body));
    }

    private static Map.Entry<String, Procedure> streaming(String path, Body body) {
        return Map.entry(path, new Procedure(true, body));
    }
}
