package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.support.HostTool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Adds to a {@link World} the server of {@code src/test/resources/https}, which the daemon trusts. The image {@code oci:probe} gets
 * its client.
 */
public record SecureWorld(TestHost host, World world) implements BeforeAllCallback, AfterEachCallback {
    private static final String FUNCTIONS = """
            ask() { local vm=$1; shift; ramet exec "$vm" https-probe "$@" 2>> complaints; }
            secret() { local name=$1 value=$2; shift 2; echo "$value" | ramet secret create "$name" "$@" > /dev/null; }
            """;

    @Override
    public void beforeAll(ExtensionContext context) {
        Optional<Path> go = Checkout.program("go");
        assumeTrue(go.isPresent(), "Go, which builds the servers and clients, is not on the path");
        new HostTool(go.get().toString(), "golang").run(build(go.get()), Duration.ofMinutes(10));
        host.runAsOwner(World.FUNCTIONS + """
                nsenter --target "$(cat world.pid)" --net https-probe serve &> /dev/null & echo $! >> world.pids
                eventually test -s world.pem; chmod a+rw seen
                """).text();
        host.text("""
                mkdir -p more/bin; cp https-probe more/bin; tar -C more --owner 0 --group 0 -cf more.tar .
                umoci raw add-layer --image probe:latest more.tar
                """);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        host.text("ramet secret ls | sed '1d; s/ .*//' | xargs -r ramet secret rm; : > seen");
    }

    /** Outside the host's namespaces, where Go has its cache. */
    private ProcessBuilder build(Path go) {
        ProcessBuilder build = new ProcessBuilder(
                        "" + go, "build", "-o", host.folder() + "/https-probe", "main.go", "server.go")
                .directory(
                        Checkout.ROOT.resolve("itests/src/test/resources/https").toFile());
        build.environment().put("CGO_ENABLED", "0");
        return build;
    }

    public String text(String script) {
        return world.text(FUNCTIONS + """
                grep -qs secrets "$RAMET_HOME/config.toml" ||
                  printf '[secrets]\\ntrusted_certificates = "%s/world.pem"\\n' "$PWD" >> "$RAMET_HOME/config.toml"
                """ + script);
    }
}
