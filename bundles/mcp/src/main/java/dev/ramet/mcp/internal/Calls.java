package dev.ramet.mcp.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.support.Swaps;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs each call of a tool within its time limit, and turns a refusal into a result that the model can read. */
final class Calls implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Calls.class.getName());

    private final Tools tools;
    private final ExecutorService workers = Executors.newVirtualThreadPerTaskExecutor();

    Calls(Tools tools) {
        this.tools = tools;
    }

    List<SyncToolSpecification> offer(List<Tool> definitions) {
        return definitions.stream()
                .map(tool -> new SyncToolSpecification(tool, (_, request) -> call(request)))
                .toList();
    }

    /** Waits for the calls to give up, so that none makes a sandbox after this. */
    @Override
    public void close() {
        workers.shutdownNow();
        workers.close();
    }

    private CallToolResult call(CallToolRequest request) {
        try {
            Tools.Call call = Tools.parse(request.name(), requireNonNullElse(request.arguments(), Map.of()));
            String text = within(tools.timeFor(call), () -> tools.run(call));
            return CallToolResult.builder().addTextContent(text).isError(false).build();
        } catch (RametException e) {
            return CallToolResult.builder()
                    .addTextContent(String.valueOf(e.getMessage()))
                    .isError(true)
                    .build();
        }
    }

    private String within(Duration limit, Callable<String> work) {
        Future<String> result = workers.submit(work);
        try {
            return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new RametException(
                    "the call was given up after " + limit.toSeconds()
                            + " s; if the sandbox no longer answers, use restore_checkpoint or remove_sandbox",
                    e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RametException refusal) {
                throw refusal;
            }
            throw Swaps.explain(requireNonNull(e.getCause())).orElseGet(() -> {
                LOG.log(Level.ERROR, "a tool failed", e.getCause());
                return new RametException("internal error: " + e.getCause(), e);
            });
        } finally {
            result.cancel(true);
        }
    }
}
