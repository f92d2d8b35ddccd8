package dev.ramet.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.support.Json;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A whole answer. */
record Reply(int status, String type, String content) {
    static Reply text(int status, String line) {
        return new Reply(status, "text/plain", line + "\n");
    }

    static Reply json(Object value) {
        return new Reply(200, "application/json", Json.MAPPER.valueToTree(value).toString());
    }

    void send(Response response, Callback callback) {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, type + "; charset=utf-8");
        response.write(true, UTF_8.encode(content), callback);
    }
}
