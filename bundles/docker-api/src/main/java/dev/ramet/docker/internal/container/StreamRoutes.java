package dev.ramet.docker.internal.container;

import dev.ramet.api.vm.Follower;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Exchange;
import dev.ramet.docker.internal.http.Query;
import dev.ramet.docker.internal.http.Router;
import dev.ramet.support.LastLines;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** A container's output and input. */
public record StreamRoutes(Containers containers) {
    public void addTo(Router router) {
        router.add("POST /containers/*/attach", this::attach);
        router.add("GET /containers/*/logs", this::logs);
    }

    private void attach(Exchange exchange, String name) throws IOException {
        Query query = exchange.query();
        Container container = containers.get(name);
        Frames frames = Frames.askedBy(query, container);
        boolean input = query.flag("stdin") && container.spec().process().input();
        if (!query.flag("stream") || (query.flag("logs") && !container.isStopped())) {
            if (input && query.flag("stream")) {
                throw DockerError.invalid(
                        "a running container's earlier output cannot be had together with its input; ask for its logs");
            }
            try (OutputReader log = container.vm().logs(query.flag("stream"))) {
                OutputStream out = exchange.hijack(frames.contentType()).out();
                if (query.flag("logs")) {
                    frames.copy(log, out);
                }
            }
            return;
        }
        try (Follower follower = container.vm().follow()) {
            Exchange.Duplex client = exchange.hijack(frames.contentType());
            if (query.flag("logs")) {
                try (OutputReader log = container.vm().logs(false)) {
                    frames.copy(log, client.out());
                }
            }
            boolean endsInput = container.extras().inputOnce() && !container.hasTerminal();
            try (Closeable _ = input
                    ? Frames.pumpInput(client.in(), follower::send, endsInput ? follower::closeInput : () -> {})
                    : null) {
                frames.copy(follower, client.out());
            }
        }
    }

    private void logs(Exchange exchange, String name) throws IOException {
        Query query = exchange.query();
        Container container = containers.get(name);
        Frames frames = Frames.askedBy(query, container);
        if (!frames.stdout() && !frames.stderr()) {
            throw DockerError.invalid("you must choose at least one stream");
        }
        if (query.flag("timestamps")
                || query.time("until").isPresent()
                || query.time("since")
                        .filter(container.info().created()::isBefore)
                        .isPresent()) {
            throw DockerError.invalid("Ramet's logs hold no times, so timestamps, since and until are not supported");
        }
        int tail = query.text("tail").equals("all") ? -1 : query.number("tail", -1);
        try (OutputReader log = tail < 0
                ? container.vm().logs(query.flag("follow"))
                : LastLines.of(container.vm(), tail, query.flag("follow"), frames::wants)) {
            frames.copy(log, exchange.stream(frames.contentType()));
        }
    }
}
