package dev.ramet.docker.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.Optional;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.jspecify.annotations.Nullable;

/** One request and its answer: a document, a stream, or the bare connection. */
public final class Exchange {
    public static final String JSON = "application/json";
    private static final int MAX_JSON_BYTES = 4 << 20;

    /** Both directions of a connection that has stopped being HTTP. */
    public record Duplex(InputStream in, OutputStream out) {}

    private record Problem(@JsonProperty("message") String message) {}

    private record StreamedProblem(
            @JsonProperty("error") String error,
            @JsonProperty("errorDetail") Problem detail) {}

    private final Connection connection;
    private final ClassicHttpRequest head;
    private final InputStream body;
    private final ClassicHttpResponse answer = blankAnswer();
    private @Nullable OutputStream stream;
    private boolean answered;
    private boolean reusable;

    Exchange(Connection connection, ClassicHttpRequest head, InputStream body) {
        this.connection = connection;
        this.head = head;
        this.body = body;
        reusable = HttpVersion.HTTP_1_1.equals(head.getVersion())
                && !header("Connection").equalsIgnoreCase("close");
    }

    String method() {
        return head.getMethod();
    }

    String path() {
        return Query.decode(target(0).replace("+", "%2B"));
    }

    public Query query() {
        return new Query(target(1));
    }

    /** Empty if there is none. */
    public String header(String name) {
        return Optional.ofNullable(head.getFirstHeader(name))
                .map(Header::getValue)
                .orElse("");
    }

    public InputStream body() {
        return body;
    }

    public Fields fields() throws IOException {
        byte[] text = body.readNBytes(MAX_JSON_BYTES + 1);
        if (text.length > MAX_JSON_BYTES) {
            reusable = false;
            throw new DockerError(413, "the request is over the limit of 4 MiB");
        }
        return new Fields("", DockerJson.parse(text, "the request"));
    }

    public void setHeader(String name, String value) {
        answer.setHeader(name, value);
    }

    public void reply(int status) throws IOException {
        reply(status, "text/plain; charset=utf-8", new byte[0]);
    }

    public void reply(int status, Object document) throws IOException {
        reply(status, JSON, line(document));
    }

    public void reply(int status, String type, byte[] content) throws IOException {
        // Go's client reports a broken pipe, and not the reason, if its upload is cut off.
        if (status != 413) {
            body.close();
        }
        if (status != 204 && status != 304) {
            setHeader("Content-Type", type);
            setHeader("Content-Length", Integer.toString(content.length));
        }
        begin(status, method().equals("HEAD") ? new byte[0] : content);
    }

    /** Sends the head now, if it has not. From then on, a client that hangs up interrupts this thread. */
    public OutputStream stream(String type) throws IOException {
        if (stream == null) {
            body.close();
            reusable = false;
            setHeader("Content-Type", type);
            setHeader("Transfer-Encoding", "chunked");
            begin(200, new byte[0]);
            stream = connection.chunks();
            Thread handler = Thread.currentThread();
            Thread.ofVirtual().name("docker client watcher").start(() -> awaitHangUp(handler));
        }
        return stream;
    }

    /** Adds a line to a stream of JSON. */
    public void emit(Object document) throws IOException {
        OutputStream out = stream(JSON);
        out.write(line(document));
        out.flush();
    }

    public Duplex hijack(String type) throws IOException {
        body.close();
        reusable = false;
        boolean upgrade = !header("Upgrade").isEmpty();
        setHeader("Content-Type", type);
        if (upgrade) {
            setHeader("Connection", "Upgrade");
            setHeader("Upgrade", "tcp");
        }
        begin(upgrade ? 101 : 200, new byte[0]);
        return new Duplex(connection.rawInput(), connection.rawOutput());
    }

    /** A stream that cannot carry the reason is cut off, so that nobody takes it for whole. */
    void fail(RametException failure) throws IOException {
        Problem problem = new Problem(String.valueOf(failure.getMessage()));
        if (!answered) {
            reply(DockerError.statusOf(failure), problem);
        } else if (stream != null
                && answer.getFirstHeader("Content-Type").getValue().equals(JSON)) {
            emit(new StreamedProblem(problem.message(), problem));
        } else {
            throw new IOException(failure);
        }
    }

    static void refuse(Connection connection, RametException failure) throws IOException {
        ClassicHttpResponse answer = blankAnswer();
        answer.setCode(DockerError.statusOf(failure));
        answer.setHeader("Content-Type", JSON);
        answer.setHeader("Connection", "close");
        connection.send(answer, line(new Problem(String.valueOf(failure.getMessage()))));
    }

    /** Returns whether another request may follow. */
    boolean finish() throws IOException {
        if (stream != null) {
            stream.close();
        }
        return reusable;
    }

    private void begin(int status, byte[] content) throws IOException {
        answered = true;
        answer.setCode(status);
        if (!reusable && status != 101) {
            setHeader("Connection", "close");
        }
        connection.send(answer, content);
    }

    private void awaitHangUp(Thread handler) {
        try {
            connection.rawInput().transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // Closed, by either side.
        }
        handler.interrupt();
    }

    private String target(int part) {
        String[] parts = Objects.requireNonNullElse(head.getPath(), "/").split("\\?", 2);
        return part < parts.length ? parts[part] : "";
    }

    private static byte[] line(Object document) throws IOException {
        return (DockerJson.MAPPER.writeValueAsString(document) + "\n").getBytes(UTF_8);
    }

    private static ClassicHttpResponse blankAnswer() {
        ClassicHttpResponse answer = new BasicClassicHttpResponse(200);
        answer.setHeader("Api-Version", Router.NEWEST_VERSION);
        answer.setHeader("Docker-Experimental", "false");
        answer.setHeader("Ostype", "linux");
        answer.setHeader("Server", "Ramet");
        return answer;
    }
}
