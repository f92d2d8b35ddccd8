package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ledger, as docs/simulation.md has it. {@code GuidesTest} runs the other examples. */
@Slow
class ExamplesTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** On a busy host the database may take longer to recover than the payer has payments, which makes that seed inconclusive. */
    @Test
    void twentySeedsFindTheLedgersBugAndPassItsFix() throws IOException {
        assertEquals(
                "1\npaid-once\nat most 2 faults\nmost pass\nfixed\n21 timelines",
                HOST.run("""
        export LEDGER_IMAGE='%s'; cp -R '%s/examples/ledger' .; cd ledger
        ramet sim run compose.yaml --seeds 1..20 -j 2 > table || echo $?; awk '$2 == "violated" { print $5 }' table | sort -u | tr -d :
        manifest=$(awk '$2 == "violated" && $3 > 2 { print $4; exit }' table)
        ramet sim shrink $manifest | awk 'NR == 2 && $3 > 0 && $3 <= 2 { print "at most 2 faults" }'
        ramet sim run fixed.yaml --seeds 1..20 -j 2 --out fixed > table; [ $(grep -cE ' (pass|inconclusive) ' table) = 20 ]
        [ $(grep -c ' pass ' table) -gt 10 ]; echo most pass
        ramet sim replay -f fixed.yaml $(dirname $manifest)/shrunk/manifest.json > table || [ $? = 125 ]; grep -qE ' (pass|inconclusive) ' table; echo fixed
        chromium --headless --no-sandbox --dump-dom "file://$PWD/sim-results/report.html" 2> /dev/null | grep -c '<svg.*<rect class="fault"' | sed 's/$/ timelines/'
        """.formatted(TestImages.ofExample("ledger"), Checkout.ROOT), Duration.ofMinutes(60))
                        .text());
    }
}
