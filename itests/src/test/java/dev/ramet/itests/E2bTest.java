package dev.ramet.itests;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** E2B's own clients, as PyPI and npm have them. What they do is in {@code src/test/e2b}. */
@Slow
class E2bTest {
    private static final String SCRIPTS = Checkout.ROOT + "/itests/src/test/e2b";

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    private static String clients;

    @BeforeAll
    static void installTheClients() throws IOException {
        clients = TestImages.e2bClients();
        HOST.setVariable(
                "RAMET_JAVA_OPTIONS", "-Dramet.crashes=" + HOST.folder().resolve("crashes"));
        HOST.text("""
                ramet daemon stop
                cp -r '%s' debian; umoci config --image debian:latest --config.user '' --config.workingdir /
                """.formatted(TestImages.ofExample("ledger").substring("oci:".length())));
    }

    private static void runFromBase(String command) {
        String script = """
                trap 'rm -f crashes' EXIT
                quietly ramet run -d --name source --entrypoint sleep oci:debian infinity
                ramet exec source useradd -m user; quietly ramet snapshot create source --tag base; quietly ramet rm -f -t 0 source
                eval "$(ramet env e2b)"
                """;
        System.out.print(HOST.run(script + command, Duration.ofMinutes(30)).text());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "commands_and_files",
                "ports",
                "forks_snapshots_and_lists",
                "ordinary_images",
                "refusals",
                "uploads",
                "tenants",
                "daemon_kills",
                "crash_points"
            })
    void thePythonClient(String scenario) {
        runFromBase("PYTHONPATH='%s/python' python3 '%s/scenarios.py' %s".formatted(clients, SCRIPTS, scenario));
    }

    @Test
    void theJavaScriptClient() {
        runFromBase("ln -sfn '%s/node_modules' .; cp '%s/tour.mjs' .; node_modules/.bin/node tour.mjs"
                .formatted(clients, SCRIPTS));
    }

    @Test
    void withNoTemplateCalledBaseTheErrorSaysHowToMakeOne() {
        HOST.text("""
                eval "$(ramet env e2b)"; export PYTHONPATH='%s/python'
                create() { python3 -c 'import e2b; e2b.Sandbox.create().kill()'; }
                not create 2> said; grep -q 'ramet tag python:3 base' said
                quietly ramet pull builtin/busybox; ramet tag builtin/busybox base; create; quietly ramet rmi base
                """.formatted(clients));
    }
}
