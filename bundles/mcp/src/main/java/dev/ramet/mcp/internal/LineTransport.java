package dev.ramet.mcp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.support.Mutex;
import dev.ramet.support.Uninterruptible;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCNotification;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpServerSession;
import io.modelcontextprotocol.spec.McpServerTransport;
import io.modelcontextprotocol.spec.McpServerTransportProvider;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * The protocol's standard streams: one message on each line. The SDK's own transport is made for a process that ends with its client.
 * It does not tell when the input has ended, stops reading after one bad line, and cancels no call.
 */
final class LineTransport implements McpServerTransportProvider, McpServerTransport {
    private static final int MAX_LINE_MIB = 4;
    private static final int MAX_CALLS = 32;

    private final McpJsonMapper json;
    private final Consumer<ByteBuffer> output;
    private final Mutex writing = new Mutex();

    /** The threads of the tool calls that are under way, by their requests' ids. */
    private final Map<Object, Thread> calls = new ConcurrentHashMap<>();

    private @Nullable McpServerSession session;
    private boolean isInitialized;

    LineTransport(McpJsonMapper json, Consumer<ByteBuffer> output) {
        this.json = json;
        this.output = output;
    }

    /** Returns at the end of the input, having cancelled the calls that were still under way. */
    void serve(InputStream input) throws IOException {
        InputStream buffered = new BufferedInputStream(input);
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int next = buffered.read(); next >= 0; next = buffered.read()) {
                if (next == '\n') {
                    receive(line);
                    line = new ByteArrayOutputStream();
                } else if (line.size() <= MAX_LINE_MIB << 20) {
                    line.write(next);
                }
            }
        } finally {
            calls.values().forEach(Thread::interrupt);
        }
    }

    private void receive(ByteArrayOutputStream line) {
        if (line.size() > MAX_LINE_MIB << 20) {
            refuse(null, ErrorCodes.INVALID_REQUEST, "a message has at most " + MAX_LINE_MIB + " MiB");
            return;
        }
        JSONRPCMessage message;
        try {
            message = McpSchema.deserializeJsonRpcMessage(json, line.toString(UTF_8));
        } catch (IOException | RuntimeException e) {
            refuse(null, ErrorCodes.PARSE_ERROR, "each line must be one JSON-RPC message");
            return;
        }
        switch (message) {
            case JSONRPCRequest request
            when !request.method().equals(McpSchema.METHOD_INITIALIZE) && !isInitialized -> refuseEarly(request);
            case JSONRPCRequest request when request.method().equals(McpSchema.METHOD_TOOLS_CALL) -> start(request);
            case JSONRPCNotification note when note.method().equals("notifications/cancelled") -> cancel(note);
            case JSONRPCNotification note
            when note.method().equals(McpSchema.METHOD_NOTIFICATION_INITIALIZED) -> {
                isInitialized = true;
                handle(note);
            }
            default -> handle(message);
        }
    }

    /** The SDK would keep it waiting for ever. A client that tries a later revision of the protocol first falls back on this error. */
    private void refuseEarly(JSONRPCRequest request) {
        if (request.method().equals(McpSchema.METHOD_PING)) {
            write(McpSchema.JSONRPCResponse.result(request.id(), Map.of()));
        } else {
            refuse(request.id(), ErrorCodes.METHOD_NOT_FOUND, "begin with initialize and notifications/initialized");
        }
    }

    private void start(JSONRPCRequest request) {
        Thread thread = Thread.ofVirtual().name("MCP call").unstarted(() -> {
            try {
                handle(request);
            } finally {
                calls.remove(request.id());
            }
        });
        if (calls.size() >= MAX_CALLS || calls.putIfAbsent(request.id(), thread) != null) {
            refuse(
                    request.id(),
                    ErrorCodes.INVALID_REQUEST,
                    "at most " + MAX_CALLS + " calls run at once, each with an id of its own");
        } else {
            thread.start();
        }
    }

    private void cancel(JSONRPCNotification note) {
        if (note.params() instanceof Map<?, ?> params) {
            Optional.ofNullable(params.get("requestId")).map(calls::get).ifPresent(Thread::interrupt);
        }
    }

    /** On this thread. Only a client that has gone can make it fail, and the reader learns of that too. */
    private void handle(JSONRPCMessage message) {
        requireNonNull(session).handle(message).onErrorComplete().subscribe();
    }

    /** JSON-RPC answers what has no readable id with a null one, which the SDK's record does not take. */
    private void refuse(@Nullable Object id, int code, String reason) {
        Map<String, @Nullable Object> reply = new LinkedHashMap<>();
        reply.put("jsonrpc", McpSchema.JSONRPC_VERSION);
        reply.put("id", id);
        reply.put("error", Map.of("code", code, "message", reason));
        write(reply);
    }

    /** A cancelled call gets no reply. An interrupt in mid-write would close the connection that all calls share. */
    private void write(Object message) {
        writing.run(() -> Uninterruptible.run(() -> {
            try {
                output.accept(UTF_8.encode(json.writeValueAsString(message) + "\n"));
            } catch (IOException e) {
                throw RametException.cannot("write a reply", e);
            }
        }));
    }

    @Override
    public void setSessionFactory(McpServerSession.Factory factory) {
        session = factory.create(this);
    }

    @Override
    public Mono<Void> sendMessage(JSONRPCMessage message) {
        return Mono.fromRunnable(() -> write(message));
    }

    @Override
    public Mono<Void> notifyClients(String method, @Nullable Object params) {
        return requireNonNull(session).sendNotification(method, params);
    }

    @Override
    public <T> T unmarshalFrom(@Nullable Object data, TypeRef<T> type) {
        return json.convertValue(requireNonNullElse(data, Map.of()), type);
    }

    @Override
    public List<String> protocolVersions() {
        return McpServerTransportProvider.super.protocolVersions();
    }

    /** The streams are the caller's to close. */
    @Override
    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }

    @Override
    public void close() {}
}
