package dev.ramet.http.internal.v1;

import dev.ramet.api.RametException;
import dev.ramet.support.Changes;
import dev.ramet.support.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;

/** An answer of one JSON object on each line. Empty lines keep it alive, and are how a client that has gone is noticed. */
final class JsonLines {
    static final String TYPE = "application/x-ndjson";
    private static final Duration BETWEEN_EMPTY_LINES = Duration.ofSeconds(1);

    private final OutputStream out;
    private final Changes changes = new Changes(this);
    private boolean ended;

    private JsonLines(OutputStream out) {
        this.out = out;
    }

    /** The work is interrupted if the client goes. Its failure is the last line. */
    static void send(Call call, Consumer<JsonLines> work) throws IOException {
        JsonLines lines = new JsonLines(call.exchange().stream(200, TYPE));
        lines.out.flush();
        Thread own = Thread.currentThread();
        Thread.ofVirtual().name("answer's pulse").start(() -> lines.keepAlive(own));
        try {
            work.accept(lines);
        } catch (RametException e) {
            lines.write(call.exchange().explain(e).toJson());
        } finally {
            lines.end();
        }
    }

    void add(Object value) {
        try {
            write(Json.MAPPER.writeValueAsBytes(value));
        } catch (IOException e) {
            throw RametException.cannot("answer the client", e);
        }
    }

    private synchronized void write(byte[] json) throws IOException {
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        out.write(line);
    }

    private synchronized void keepAlive(Thread worker) {
        try {
            while (!changes.await(() -> ended, BETWEEN_EMPTY_LINES)) {
                out.write('\n');
            }
        } catch (IOException gone) {
            worker.interrupt();
        }
    }

    private synchronized void end() {
        ended = true;
        changes.announce();
    }
}
