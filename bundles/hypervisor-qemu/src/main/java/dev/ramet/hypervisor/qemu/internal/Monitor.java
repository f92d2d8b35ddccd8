package dev.ramet.hypervisor.qemu.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.support.Json;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ThreadLocalRandom;

/** One conversation in QEMU's machine protocol, QMP. QEMU reads it a byte at a time, so requests are kept short. */
final class Monitor {
    private final BufferedReader in;
    private final OutputStream out;
    private String migration = "";

    /** Random, to tell a reply from one that was meant for a daemon that died. */
    private long lastId = ThreadLocalRandom.current().nextInt(1_000_000);

    Monitor(SocketChannel socket) throws IOException {
        in = new BufferedReader(new InputStreamReader(Channels.newInputStream(socket), UTF_8));
        out = Channels.newOutputStream(socket);
        send("qmp_capabilities");
    }

    static ObjectNode arguments() {
        return Json.MAPPER.createObjectNode();
    }

    JsonNode execute(String command) throws IOException {
        return execute(command, arguments());
    }

    JsonNode execute(String command, ObjectNode arguments) throws IOException {
        long id = ++lastId;
        ObjectNode request = arguments().put("execute", command).put("id", id);
        write(arguments.isEmpty() ? request : request.set("arguments", arguments));
        JsonNode reply;
        do {
            reply = read();
        } while (reply.path("id").asLong() != id);
        if (reply.has("error")) {
            throw new IOException("QEMU refused " + command + ": "
                    + reply.path("error").path("desc").asText());
        }
        return reply.path("return");
    }

    /** Does not wait for the reply. */
    void send(String command) throws IOException {
        write(arguments().put("execute", command));
    }

    void send(String command, ObjectNode arguments) throws IOException {
        write(arguments().put("execute", command).set("arguments", arguments));
    }

    private void write(JsonNode request) throws IOException {
        out.write(Json.MAPPER.writeValueAsBytes(request));
    }

    void awaitMigration() throws IOException {
        while (!migration.equals("completed")) {
            if (migration.equals("failed") || migration.equals("cancelled")) {
                throw new IOException("QEMU gave up: "
                        + execute("query-migrate").path("error-desc").asText(migration));
            }
            read();
        }
    }

    private JsonNode read() throws IOException {
        String line = in.readLine();
        if (line == null) {
            throw new EOFException("QEMU exited");
        }
        JsonNode message = Json.MAPPER.readTree(line);
        if (message.path("event").asText().equals("MIGRATION")) {
            migration = message.path("data").path("status").asText();
        }
        return message;
    }
}
