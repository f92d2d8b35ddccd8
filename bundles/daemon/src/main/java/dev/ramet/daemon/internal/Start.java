package dev.ramet.daemon.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.RawText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A client's first message. */
record Start(
        int terminals,
        TerminalSize size,
        long stdoutBytes,
        long stderrBytes,
        Path directory,
        Map<String, String> environment,
        List<String> arguments,
        long pid,
        long beganNanos,
        String build) {
    private static final int VERSION = 1;

    static Start parse(ByteBuffer body) {
        if (body.getInt() != VERSION) {
            throw RametException.unavailable(
                    "this client and the running daemon are of different releases; end the daemon with the client that started it");
        }
        return new Start(
                body.getInt(),
                new TerminalSize(body.getInt(), body.getInt()),
                body.getLong(),
                body.getLong(),
                directory(texts(body).getFirst()),
                variables(texts(body)),
                texts(body),
                body.hasRemaining() ? body.getInt() : 0,
                body.hasRemaining() ? body.getLong() : System.nanoTime(),
                body.hasRemaining() ? RawText.tame(RawText.readTerminated(body)) : "unknown");
    }

    static ByteBuffer encode(List<String> texts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(Connection.number(texts.size()).array(), 0, Integer.BYTES);
        texts.forEach(text -> bytes.writeBytes(RawText.encode(text + "\0")));
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    /** Java cannot name a folder that is not UTF-8. Relative paths then fail, naming this stand-in; the rest works. */
    private static Path directory(String name) {
        return Path.of(new String(RawText.encode(name), UTF_8));
    }

    private static List<String> texts(ByteBuffer body) {
        List<String> texts = new ArrayList<>();
        for (int count = body.getInt(); count > 0; count--) {
            texts.add(RawText.readTerminated(body));
        }
        return texts;
    }

    private static Map<String, String> variables(List<String> entries) {
        Map<String, String> variables = new HashMap<>();
        for (String entry : entries) {
            int equals = entry.indexOf('=');
            if (equals > 0) {
                variables.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        return variables;
    }

    /** Whether the arguments are those that an earlier handler gave for resuming. It is the bit after the terminals'. */
    boolean resumed() {
        return (terminals & 8) != 0;
    }
}
