package dev.ramet.mcp.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.network.Egress;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.Json;
import dev.ramet.support.Resources;
import dev.ramet.support.Undo;
import dev.ramet.support.service.McpSessions;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.json.schema.jackson2.DefaultJsonSchemaValidator;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Puts one client's transport, tools and sandboxes together. */
@Component
public final class Sessions implements McpSessions {
    private final Vms vms;
    private final Snapshots snapshots;
    private final String version;
    private final ObjectMapper mapper = new ObjectMapper(
            JsonFactory.builder().streamReadConstraints(Json.LIMITS).build());

    @Activate
    public Sessions(BundleContext context, @Reference Vms vms, @Reference Snapshots snapshots) {
        this.vms = vms;
        this.snapshots = snapshots;
        version = context.getBundle().getVersion().toString();
    }

    @Override
    public void serve(Grant grant, InputStream input, Consumer<ByteBuffer> output, Caller caller) {
        McpJsonMapper json = new JacksonMcpJsonMapper(mapper);
        // A caller that is cancelled must still get everything removed.
        try (Undo atEnd = new Undo()) {
            Sandboxes sandboxes = new Sandboxes(new Templates(vms, snapshots, grant, caller), snapshots, grant);
            atEnd.add(sandboxes);
            Calls calls = new Calls(new Tools(sandboxes));
            atEnd.add(calls);
            LineTransport transport = new LineTransport(json, output);
            McpServer.sync(transport)
                    .serverInfo("ramet", version)
                    .instructions(instructions(grant))
                    .capabilities(
                            McpSchema.ServerCapabilities.builder().tools(false).build())
                    .jsonMapper(json)
                    .jsonSchemaValidator(new DefaultJsonSchemaValidator(mapper))
                    .immediateExecution(true)
                    .tools(calls.offer(definitions()))
                    .build();
            transport.serve(input);
        } catch (IOException e) {
            throw RametException.cannot("serve the Model Context Protocol", e);
        }
    }

    private List<McpSchema.Tool> definitions() throws IOException {
        return List.of(mapper.readValue(Resources.read(Sessions.class, "tools.json"), McpSchema.Tool[].class));
    }

    private static String instructions(Grant grant) {
        return """
                These tools work in sandboxes: isolated Linux containers, which are removed when this session ends. Call run_command \
                straight away; the sandbox "default" is made on first use. A checkpoint or a fork copies the files, the memory and the \
                background processes in a moment, so take a checkpoint before a risky step, and try alternatives in forks. \
                Templates: %s. Network: %s.""".formatted(String.join(", ", grant.templates()), describe(grant.egress()));
    }

    private static String describe(Egress egress) {
        List<String> reach = new ArrayList<>();
        if (!egress.restrictsNames()) {
            reach.add(egress.allowsPublic() ? "the public internet" : "the internet and the user's network");
        }
        egress.allowed().forEach(rule -> reach.add(rule.toString()));
        return reach.isEmpty() ? "none, so nothing can be downloaded" : String.join(", ", reach);
    }
}
