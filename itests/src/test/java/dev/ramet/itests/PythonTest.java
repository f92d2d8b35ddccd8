package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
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

/** The Python package as the installation ships it: its own tests, in {@code sdk/python/tests}, and its examples. */
class PythonTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    /** The tools may have to be downloaded, which cannot be done in the namespace. */
    @BeforeAll
    static void installThePackage() {
        String tools = Result.of(new ProcessBuilder(Checkout.ROOT + "/sdk/python/tools/environment"))
                .text();
        HOST.setVariable("PYTHON", tools + "/bin/python");
        HOST.setVariable("PYTHONPATH", HOST.folder() + "/site");
        HOST.setVariable("CHECKOUT", Checkout.ROOT.toString());
        HOST.text("""
                "$PYTHON" -m pip install -q --no-index --no-deps --no-build-isolation --target site '%s/sdk/python'
                ls site/ramet-%s.dist-info site/ramet/py.typed; cp -R "$CHECKOUT/sdk/python/tests" .
                """.formatted(Checkout.INSTALLATION, System.getProperty("ramet.version")));
    }

    private static void pytest(String arguments) {
        String output = HOST.run("\"$PYTHON\" -m pytest -q --basetemp pytest " + arguments, Duration.ofMinutes(15))
                .text();
        assertTrue(output.matches("(?s).*\n\\d+ passed in [^\n]*"), output);
    }

    @Test
    void aSandboxIsRunAndForked() {
        pytest("tests/test_without_a_daemon.py tests/test_sandboxes.py::test_a_fork_is_a_copy");
    }

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"sandboxes", "faults", "plugin"})
    void itsOwnTestsPass(String subject) {
        pytest("tests/test_" + subject + ".py");
    }

    @Slow
    @Test
    void thePytestExampleKeepsItsSnapshotUntilAMigrationIsAdded() throws IOException {
        assertEquals("5 passed\n5 passed\nkept\n5 passed\nreplaced", HOST.text("""
                cp -R "$CHECKOUT/examples/pytest" example; cd example; ln -sfn '%s' postgres
                passed() { "$PYTHON" -m pytest -q "$@" > log || cat log; grep -o '^[0-9]* passed' log; }
                snapshots() { ramet group ls --snapshots -q; }
                passed -n 2; first=$(snapshots); passed; [ "$(snapshots)" = "$first" ]; echo kept
                echo 'create index on bookings (guest);' > migrations/3-index.sql; passed
                [ "$(snapshots | wc -l)" = 1 ]; [ "$(snapshots)" != "$first" ]; echo replaced
                [ -z "$(ramet ls -aq)" ]; ramet snapshot rm "$(snapshots)" > /dev/null
                """.formatted(
                        TestImages.postgres().substring("oci:".length()))));
    }

    @Slow
    @Test
    void theAlternativesExampleKeepsTheBestFork() throws IOException {
        assertEquals("4\norders_customer_day_total_idx", HOST.text("""
                "$PYTHON" "$CHECKOUT/examples/alternatives/best_index.py" '%s' > log; grep -c pages: log
                [ -z "$(ramet ls -aq)" ]; best=$(ramet clone "$(sed -n 's/.*ramet clone //p' log)")
                ramet exec "$best" psql -XAtq -U postgres -c "select indexname from pg_indexes where tablename = 'orders'"
                """.formatted(TestImages.postgres())));
    }
}
