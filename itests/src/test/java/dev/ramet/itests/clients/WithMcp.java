package dev.ramet.itests.clients;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.TestHost;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.spec.McpSchema;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The official Java client against {@code ramet mcp}. {@code McpTest} runs each of these on a host that it has prepared. */
class WithMcp {
    private McpSyncClient client;

    @AfterEach
    void disconnect() {
        client.closeGracefully();
    }

    @Test
    void checkpointsForksAndGoesBack() {
        connect("--allow-emulation");
        assertEquals(11, client.listTools().tools().size());
        assertEquals(
                "in\n[stderr]\noh\n[exit code 3]",
                call("run_command", "command", "cat; echo oh >&2; exit 3", "input", "in"));
        call("write_file", "path", "/work/note", "content", "früh");
        call("run_command", "command", "httpd -f -h /work", "background", true);
        run("default", "until wget -qO- 127.0.0.1/note; do sleep 0.1; done");
        call("create_checkpoint", "name", "early");
        run("default", "echo late > /work/note");
        assertEquals("Forked into sandbox-1", call("fork_sandbox"));
        run("default", "killall httpd; rm -r /work");
        call("restore_checkpoint", "checkpoint", "early");
        assertEquals("früh\n[exit code 0]", run("default", "wget -qO- 127.0.0.1/note"));
        assertEquals("late\n", call("read_file", "sandbox", "sandbox-1", "path", "/work/note"));
        assertEquals("/work/note (5 bytes)\n", call("list_files", "path", "/work"));
    }

    @Test
    void boundsOutputTimeAndNumbers() {
        connect("--allow-emulation", "--max-sandboxes", "2", "--max-checkpoints", "1");
        assertTrue(run("default", "seq 100000").matches("(?s)1\n.{32700,32800}\\[cut after 32 KiB.*\\[exit code 0]"));
        refused("so far\n[killed after 3 s", "run_command", "command", "echo so far; sleep 777", "timeout_seconds", 3);
        assertEquals("[exit code 0]", run("default", "while ps | grep -q 'sleep 77[7]'; do sleep 0.1; done"));
        refused("600", "run_command", "command", "true", "timeout_seconds", 601);
        assertTrue(run("default", "kill -9 -1; echo").contains("[exit code"));

        String page = "x".repeat((64 << 10) - 1);
        call("write_file", "path", "long", "content", page + "é!");
        assertEquals(page + "\n[there is more; read on with offset 65535]", call("read_file", "path", "long"));
        assertEquals("é!", call("read_file", "path", "long", "offset", 65535));
        String binary = Base64.getEncoder().encodeToString(new byte[] {0, -1, -2});
        call("write_file", "path", "binary", "content", binary, "base64", true);
        assertEquals("[not UTF-8, so in base64]\n" + binary, call("read_file", "path", "binary"));
        refused("absent", "read_file", "path", "absent");
        run("default", "mkdir many; cd many; for n in $(seq 400); do : > $(printf %0200d $n); done");
        assertTrue(call("list_files", "path", "many").endsWith("more; list a smaller directory, or run find]"));

        call("create_checkpoint", "name", "one");
        refused("use remove_checkpoint", "create_checkpoint");
        refused("use remove_sandbox", "fork_sandbox", "count", 2);
        call("restore_checkpoint", "checkpoint", "one", "sandbox", "other");
        refused("use remove_sandbox", "create_sandbox");
        call("restore_checkpoint", "checkpoint", "one");
        call("remove_checkpoint", "checkpoint", "one");
        call("remove_sandbox", "sandbox", "default");
        assertEquals("é!", call("read_file", "sandbox", "other", "path", "long", "offset", 65535));
        assertEquals("""
                Sandboxes (1 of at most 2):
                  other: running, from checkpoint one
                Checkpoints (0 of at most 1):
                Templates: builtin/busybox""", call("list_sandboxes"));
    }

    /** The user has the VM {@code mine}, and the snapshots {@code warm} and {@code private} of it, which reach the outside. */
    @Test
    void reachesOnlyWhatTheUserGranted() {
        connect("--allow-emulation", "--template", "builtin/busybox", "--template", "warm");
        call("create_sandbox", "name", "warm", "template", "warm");
        assertEquals("the user's\n", call("read_file", "sandbox", "warm", "path", "/note"));
        for (String sandbox : List.of("default", "warm")) {
            assertTrue(run(sandbox, "nc " + TestHost.OUTSIDE + " 8000").endsWith("[exit code 1]"));
        }
        refused("only the user can add one", "create_sandbox", "template", "private");
        refused("only the user can add one", "create_sandbox", "template", "oci:" + System.getenv("HOME"));
        refused("egress", "create_sandbox", "egress", "allow");
        refused("there is no sandbox mine", "run_command", "sandbox", "mine", "command", "true");
        refused("there is no sandbox mine", "remove_sandbox", "sandbox", "mine");
        refused("there is no checkpoint private", "restore_checkpoint", "checkpoint", "private");
        refused("there is no checkpoint warm", "remove_checkpoint", "checkpoint", "warm");
        call("create_checkpoint", "name", "private");
        call("remove_checkpoint", "checkpoint", "private");

        disconnect();
        connect(
                "--allow-emulation",
                "--allow",
                TestHost.OUTSIDE + ":8000",
                "-v",
                "./given:/given:ro",
                "-w",
                "/given",
                "-e",
                "WORD=set");
        call("fork_sandbox");
        assertEquals(
                "hello\nshared\nset\n[exit code 0]",
                run("sandbox-1", "sleep 1 | nc " + TestHost.OUTSIDE + " 8000; cat file; echo $WORD"));
    }

    @Test
    void refusesAnEmulatedEngine() {
        connect("--hypervisor", "qemu");
        refused("--allow-emulation", "run_command", "command", "true");
    }

    @Test
    void refusesAnEmulatedTemplate() {
        connect("--template", "emulated");
        refused("--allow-emulation", "run_command", "command", "true");
    }

    private void connect(String... options) {
        ServerParameters command = ServerParameters.builder("ramet")
                .args(Stream.concat(Stream.of("mcp"), Stream.of(options)).toList())
                .build();
        StdioClientTransport transport = new StdioClientTransport(command, McpJsonDefaults.getMapper());
        transport.setStdErrorHandler(System.out::println);
        Duration patience = Duration.ofMinutes(5);
        client = McpClient.sync(transport)
                .initializationTimeout(patience)
                .requestTimeout(patience)
                .build();
        client.initialize();
    }

    private String run(String sandbox, String command) {
        return call("run_command", "sandbox", sandbox, "command", command);
    }

    private String call(String tool, Object... pairs) {
        return answer(false, tool, pairs);
    }

    private void refused(String cause, String tool, Object... pairs) {
        String text = answer(true, tool, pairs);
        assertTrue(text.contains(cause), text);
    }

    private String answer(boolean isError, String tool, Object... pairs) {
        Map<String, Object> arguments = new HashMap<>();
        for (int index = 0; index < pairs.length; index += 2) {
            arguments.put((String) pairs[index], pairs[index + 1]);
        }
        McpSchema.CallToolResult result = client.callTool(
                McpSchema.CallToolRequest.builder(tool).arguments(arguments).build());
        String text = ((McpSchema.TextContent) result.content().getFirst()).text();
        assertEquals(isError, result.isError(), text);
        return text;
    }
}
