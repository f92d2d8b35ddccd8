package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** That the benchmark runs and measures. Whether its targets are met is for its reader, not for a test. */
@Slow
class BenchTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    /** The benchmark shows a failure as a skipped row, so only these reasons, which are the host's, may stand. */
    private static final String EXCUSES = "the home has no reflinks.*|run ramet setup --profile (minimal|podman)"
            + "|the hypervisor gvisor offers no bare restore.*|.*virtiofsd is not installed.*";

    @BeforeAll
    static void provideWhatThePartsNeed() throws IOException {
        assumeTrue(Checkout.isRoot(), "Podman cannot run containers inside the tests' user namespace");
        HOST.assumeUserfaultfd();
        TestImages.configurePodman(HOST);
        HOST.setVariable("LAB_IMAGE", TestImages.ofExample("lab"));
        HOST.setVariable("LEDGER_IMAGE", TestImages.ofExample("ledger"));
        HOST.setVariable("PYTHONPATH", TestImages.e2bClients() + "/python");
        HOST.text("cp -R '%s/examples' .".formatted(Checkout.ROOT));
        TestImages.storeForShop(HOST, TestImages.forShop());
    }

    /** As the refusal of an unknown one lists them, so that a new part is tested too. The one that needs a cluster is in ClusterSweepTest. */
    static Stream<String> parts() {
        String listed = HOST.run("ramet bench --only none").stderr().replaceAll("(?s).*\\[(.*)].*", "$1");
        return Stream.of(listed.split(", ")).filter(part -> !part.equals("KUBERNETES"));
    }

    /** The ledger's image has both PostgreSQL and Python. */
    @ParameterizedTest
    @MethodSource("parts")
    void measuresEveryRowAndCleansUp(String part) {
        if (part.equals("DOCKER")) {
            HOST.assumeDocker();
        }
        JsonNode rows = HOST.run("""
                        ramet bench --only %s --runs 2 --json --output rows.json --plot plot.svg --postgres "$LEDGER_IMAGE" \\
                          --shop examples/shop/compose.yaml --lab examples/lab/compose.yaml --sim examples/ledger/compose.yaml
                        """.formatted(part), Duration.ofMinutes(30)).json();

        // Every run ends with a row for the idle daemon.
        assertTrue(rows.size() > 1, rows::toString);
        assertEquals(
                List.of(),
                rows.valueStream().filter(row -> !isMeasuredOrExcused(row)).toList());
        assertEquals(rows, HOST.run("cat rows.json").json());
        if (part.equals("CLONE")) {
            assertTrue(HOST.text("cat plot.svg").matches("(?s)<svg .*clone, from a pool.*<circle .*</svg>"));
        }
        assertEquals("[]\n[]", HOST.text("""
                for tag in $(ramet group ls --snapshots -q | grep ^sim-); do quietly ramet snapshot rm $tag; done
                ramet ls -a --json; ramet snapshot ls --filter user --json
                """));
    }

    /** Only a count or a share may be zero. */
    private static boolean isMeasuredOrExcused(JsonNode row) {
        return row.get("value").isNull()
                ? row.get("note").asText().matches(EXCUSES)
                : row.get("value").asDouble() > 0 || row.get("unit").asText().matches("faults|round trips|%");
    }
}
