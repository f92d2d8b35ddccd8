package dev.ramet.vmm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A VMM's reply. Its server never closes the connection or sends chunks, and gives no length for an empty body. */
record HttpReply(int status, String head, String body) {
    private static final int MAX_HEAD_BYTES = 8192;
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int MAX_COMPLAINT_LENGTH = 1000;
    private static final Pattern STATUS = Pattern.compile("HTTP/1\\.[01] ([0-9]{3})");
    private static final Pattern LENGTH = Pattern.compile("(?im)^Content-Length: *([0-9]+)");

    static HttpReply read(InputStream in) throws IOException {
        String head = readHead(in);
        Matcher status = STATUS.matcher(head);
        if (!status.lookingAt()) {
            throw new ProtocolException("what is not HTTP");
        }
        Matcher length = LENGTH.matcher(head);
        double count = length.find() ? Double.parseDouble(length.group(1)) : 0;
        if (count > MAX_BODY_BYTES) {
            throw new ProtocolException("more than 1 MiB");
        }
        byte[] body = new byte[(int) count];
        new DataInputStream(in).readFully(body);
        return new HttpReply(Integer.parseInt(status.group(1)), head, new String(body, UTF_8));
    }

    Optional<JsonNode> json() {
        try {
            return Optional.of(Json.MAPPER.readTree(body));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    /** An error is an object with one message, an array of causes, or, for a malformed request, not JSON at all. */
    String complaint() {
        String text = json().map(
                        error -> error.valueStream().map(JsonNode::asText).collect(Collectors.joining(": ")))
                .orElse(body);
        return text.isBlank()
                ? "status " + status
                : RawText.tame(text.substring(0, Math.min(text.length(), MAX_COMPLAINT_LENGTH)));
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            if (head.append((char) next).length() > MAX_HEAD_BYTES) {
                throw new ProtocolException("endless headers");
            }
        }
        return head.toString();
    }
}
