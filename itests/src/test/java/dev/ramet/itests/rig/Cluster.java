package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real Kubernetes with two nodes, which {@code itests/cluster/cluster} runs in namespaces of its own. Scripts run in its
 * network, with {@code kubectl}, {@code helm}, {@code cluster} and {@code ramet} on the path. Their Ramet has a home of its
 * own, and takes gVisor.
 */
public final class Cluster implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    public static final List<String> NODES = List.of("node-1", "node-2");
    public static final String REGISTRY = "registry.test:5000";
    public static final String RAMET_IMAGE = REGISTRY + "/ramet:test";
    public static final String BUSYBOX_IMAGE = REGISTRY + "/busybox:test";

    private static final Path SCRIPT = Checkout.ROOT.resolve("itests/cluster/cluster");
    private static final List<String> PROGRAMS =
            List.of("etcd", "kube-apiserver", "kubelet", "kubectl", "helm", "containerd", "go");
    private static final Pattern ACCESS = Pattern.compile("(\\S+) .*?\"(\\w+) (\\S+) [^\"]*\" (\\d+) (\\d+) .*");

    /**
     * One request to the registry.
     *
     * @param bytes of the reply's body
     */
    public record Fetch(String address, String method, String path, int status, long bytes) {
        /** The node that asked, itself or by a pod; empty for a script. */
        public String node() {
            Matcher number =
                    Pattern.compile("10\\.(?:77\\.0\\.1|78\\.)([12])(\\..*)?").matcher(address);
            return number.matches() ? "node-" + number.group(1) : "";
        }
    }

    /** One request to the API server. A script's user is {@code admin}, and a node's is its name. */
    public record Request(String user, String verb, String resource, int status) {}

    private final Map<String, String> environment = new HashMap<>();
    private Path folder;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        assumeTrue(Checkout.isRoot(), "a cluster needs root");
        PROGRAMS.forEach(name -> assumeTrue(Checkout.program(name).isPresent(), name + " is not on the path"));
        Path sentry = Checkout.sentry();
        folder = Files.createTempDirectory("ramet-test");
        environment.putAll(Map.of(
                "CLUSTER", folder.resolve("cluster").toString(),
                "HOME", folder.toString(),
                "LC_ALL", "C.UTF-8",
                "PATH", Checkout.INSTALLATION.resolve("bin") + ":" + System.getenv("PATH"),
                "RAMET_CACHE", Checkout.WORK.resolve("gvisor").toString(),
                "RAMET_HOME", folder.resolve("home").toString(),
                "RAMET_TIMEOUT_SCALE", "" + Checkout.SCALE));
        // With the tests' own variables, since it may have to fetch Debian's packages.
        ProcessBuilder start = new ProcessBuilder(
                SCRIPT.toString(),
                "start",
                "--owner",
                "" + ProcessHandle.current().pid());
        start.environment().putAll(Map.of("CLUSTER", environment.get("CLUSTER"), "RAMET_TEST_SENTRY", "" + sentry));
        Result.of(start, Duration.ofMinutes(15)).text();
        text("mkdir -m 700 home; printf '[vm]\\nhypervisor = \"gvisor\"\\n' > home/config.toml");
    }

    /** A node that a test has left stopped would fail the next test. */
    @Override
    public void afterEach(ExtensionContext context) {
        NODES.forEach(node -> text("[ -e $CLUSTER/%1$s.pid ] || cluster start-node %1$s".formatted(node)));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (folder != null) {
            Result.of(command(List.of(SCRIPT.toString(), "stop"))).text();
            Result.of(new ProcessBuilder("rm", "-rf", folder.toString())).text();
        }
    }

    /** Where scripts start. */
    public Path folder() {
        return folder;
    }

    public void setVariable(String name, String value) {
        environment.put(name, value);
    }

    /** Runs a script, with the functions that one of a {@link TestHost} has. */
    public Result run(String script) {
        return run(script, Duration.ofMinutes(5L * Checkout.SCALE));
    }

    public Result run(String script, Duration limit) {
        List<String> words = new ArrayList<>(List.of(SCRIPT.toString(), "enter", "env", "--default-signal"));
        words.addAll(Bash.command(TestHost.FUNCTIONS + "cd\n" + script));
        return Result.of(command(words), limit);
    }

    public String text(String script) {
        return run(script).text();
    }

    /** With its default values, into the default namespace. */
    public void installChart() {
        text("helm install ramet '%s/share/helm/ramet' --set image=%s --wait"
                .formatted(Checkout.INSTALLATION, RAMET_IMAGE));
    }

    /** Where this host has a node's file. A node can write only below {@code /var}. */
    public Path fileOn(String node, String path) {
        return folder.resolve("cluster/" + node + path);
    }

    /** All so far, oldest first. */
    public List<Fetch> fetches() throws IOException {
        return log("registry").stream()
                .map(ACCESS::matcher)
                .filter(Matcher::matches)
                .map(line -> new Fetch(
                        line.group(1),
                        line.group(2),
                        line.group(3),
                        Integer.parseInt(line.group(4)),
                        Long.parseLong(line.group(5))))
                .toList();
    }

    /** All so far, oldest first. A watch counts once, as it begins. */
    public List<Request> requests() throws IOException {
        ObjectMapper json = new ObjectMapper();
        List<Request> requests = new ArrayList<>();
        for (String line : log("audit")) {
            JsonNode event = json.readTree(line);
            String verb = event.path("verb").asText();
            if (event.path("stage").asText().equals(verb.equals("watch") ? "ResponseStarted" : "ResponseComplete")) {
                String part = event.at("/objectRef/subresource").asText();
                requests.add(new Request(
                        event.at("/user/username").asText(),
                        verb,
                        event.at("/objectRef/resource").asText() + (part.isEmpty() ? "" : "/" + part),
                        event.at("/responseStatus/code").asInt()));
            }
        }
        return requests;
    }

    /** Without a last line that is still being written. */
    private List<String> log(String name) throws IOException {
        String text = Files.readString(folder.resolve("cluster/logs/" + name + ".log"));
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
    }

    private ProcessBuilder command(List<String> words) {
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment().clear();
        command.environment().putAll(environment);
        return command;
    }
}
