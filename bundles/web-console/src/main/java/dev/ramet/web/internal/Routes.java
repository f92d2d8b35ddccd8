package dev.ramet.web.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Usage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.HttpStatus;
import dev.ramet.support.Json;
import dev.ramet.support.LastLines;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** What each path does. Those under {@code /api} are the page's own, and may change with it. */
final class Routes extends Handler.Abstract {
    private static final int MAX_BODY_BYTES = 64 * 1024;
    private static final int LOG_LINES = 1000;

    private record Machine(VmInfo info, long cpuMs, long memoryBytes) {}

    private record State(
            long timeMs,
            List<Machine> vms,
            List<GroupInfo> groups,
            List<PoolInfo> pools,
            List<SnapshotInfo> snapshots,
            List<String> images) {}

    private final Services services;
    private final Token token;
    private final ServerWebSocketContainer sockets;

    Routes(Services services, Token token, ServerWebSocketContainer sockets) {
        this.services = services;
        this.token = token;
        this.sockets = sockets;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws IOException {
        String path = Request.getPathInContext(request);
        try {
            if (request.getMethod().equals("POST") && path.startsWith("/api/")) {
                new Actions(services)
                        .run(path.substring("/api/".length()), read(request))
                        .send(response, callback);
            } else if (!request.getMethod().matches("GET|HEAD")) {
                Reply.text(405, "this takes only GET").send(response, callback);
            } else if (!tryUpgrade(path, request, response, callback)) {
                get(path).send(response, callback);
            }
        } catch (RametException e) {
            Reply.text(HttpStatus.of(e.kind()), String.valueOf(e.getMessage())).send(response, callback);
        }
        return true;
    }

    private Reply get(String path) throws IOException {
        return switch (path) {
            case "/metrics" -> new Reply(200, "text/plain; version=0.0.4", Metrics.of(services));
            case "/api/state" -> Reply.json(state());
            default -> Assets.find(path).orElse(Reply.text(404, "there is no such page"));
        };
    }

    private boolean tryUpgrade(String path, Request request, Response response, Callback callback) {
        if (!path.matches("/api/(terminal|logs)")) {
            return false;
        }
        Vm vm = services.vms()
                .get(Objects.requireNonNullElse(
                        Request.extractQueryParameters(request).getValue("vm"), ""));
        ProcessSpec shell = new ProcessSpec(
                List.of("sh"), List.of("TERM=xterm-256color"), "", "", new TerminalSize(24, 80), true, false);
        Supplier<OutputReader> source = path.endsWith("logs")
                ? () -> LastLines.of(vm, LOG_LINES, true, _ -> true)
                : () -> vm.exec(shell, Vm.Place.CONTAINER);
        String shown = Guard.shownToken(request);
        return sockets.upgrade(
                (_, _, _) -> new OutputSocket(source, () -> token.is(shown)), request, response, callback);
    }

    private State state() {
        List<Machine> vms = services.vms().list().stream()
                .map(vm -> {
                    Usage usage = vm.usage();
                    return new Machine(vm.info(), usage.cpuTime().toMillis(), usage.memoryBytes());
                })
                .toList();
        return new State(
                System.currentTimeMillis(),
                vms,
                services.groups().get(),
                services.pools().list(),
                services.snapshots().list(),
                Stream.concat(
                                Stream.of("builtin/busybox"),
                                services.images().list().stream().flatMap(image -> image.names().stream()))
                        .distinct()
                        .toList());
    }

    private static Actions.Form read(Request request) throws IOException {
        byte[] body = Content.Source.asInputStream(request).readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw RametException.invalid("the request is over the limit of 64 KiB");
        }
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(body, Actions.Form.class))
                    .orElseThrow(() -> RametException.invalid("the request is empty"));
        } catch (JsonProcessingException e) {
            throw new RametException(RametException.Kind.INVALID, "the request is not a JSON object of texts", e);
        }
    }
}
