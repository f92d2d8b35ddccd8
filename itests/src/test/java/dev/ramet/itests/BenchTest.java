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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** That the benchmark runs and measures. Whether its targets are met is for its reader, not for a test. */
@Slow
class BenchTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void measuresEveryRowAndCleansUp() throws IOException {
        assumeTrue(Checkout.isRoot(), "Podman cannot run containers inside the tests' user namespace");
        HOST.assumeUserfaultfd();
        TestImages.configurePodman(HOST);
        JsonNode rows = HOST.run(
                        "LAB_IMAGE='%s' LEDGER_IMAGE='%s' ramet bench --runs 3 --only %5$s --json --output rows.json --plot plot.svg --postgres '%s' --lab '%4$s/lab/compose.yaml' --sim '%4$s/ledger/compose.yaml'"
                                .formatted(
                                        TestImages.ofExample("lab"),
                                        TestImages.ofExample("ledger"),
                                        TestImages.postgres(),
                                        Checkout.ROOT.resolve("examples"),
                                        "work,pytest,cost,clone,disk,snapshot,images,run,docker,exec,network,volumes,scale,size,start,profiles,postgres,diff,encrypted,lab,sim,exact,api,junit"),
                        Duration.ofMinutes(60))
                .json();
        assertTrue(rows.size() >= 50, rows::toString);
        assertEquals(rows, HOST.run("cat rows.json").json());
        assertTrue(HOST.text("cat plot.svg").matches("(?s)<svg .*clone, from a pool.*<circle .*</svg>"));
        // Only the rows of the diff and the minimal guest depend on the host. A working set may leave no fault.
        rows.forEach(row -> assertTrue(
                row.get("value").asDouble() > 0
                        || row.get("note")
                                .asText()
                                .matches(".*(reflinks|--profile minimal|virtiofsd|python3|e2b|no bare restore).*")
                        || row.get("unit").asText().matches("faults|round trips|%"),
                row::toString));
        assertEquals(
                "[]\n[]",
                HOST.text(
                        "ramet snapshot rm $(ramet group ls --snapshots -q | grep ^sim-) > /dev/null; ramet ls -a --json; ramet snapshot ls --filter user --json"));
    }
}
