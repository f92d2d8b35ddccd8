package dev.ramet.hypervisor.qemu.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.support.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ThreadLocalRandom;

/** One conversation in QEMU's machine protocol, QMP. QEMU reads it a byte at a time, so requests are kept short. */
final class Monitor {
    private static final int MAX_LINE_BYTES = 16 << 20;

    private final InputStream in;
    private final OutputStream out;
    private String migration = "";

    /** Random, to tell a reply from one that was meant for a daemon that died. */
    private long lastId = ThreadLocalRandom.current().nextInt(1_000_000);

    Monitor(SocketChannel socket) throws IOException {
        in = new BufferedInputStream(Channels.newInputStream(socket));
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
        JsonNode message = Json.MAPPER.readTree(readLine());
        if (message.path("event").asText().equals("MIGRATION")) {
            migration = message.path("data").path("status").asText();
        }
        return message;
    }

    /** Bounded, since a guest that has taken QEMU over decides what it says. */
    private String readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("QEMU exited");
            }
            if (line.size() == MAX_LINE_BYTES) {
                throw new IOException("QEMU answered with more than " + (MAX_LINE_BYTES >> 20) + " MiB");
            }
            line.write(next);
        }
        return line.toString(UTF_8);
    }
}
