package dev.ramet.itests;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The web console in Chromium. The cases are in {@code clients.console}, and leave screenshots in {@code target/work/console}. */
@Slow
class ConsoleBrowserTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    private static void browse(String cases) {
        HOST.runClient("console." + cases, ConsoleTest.SERVE);
    }

    @Test
    void tour() {
        HOST.use("qemu");
        browse("Tour");
    }

    @Test
    void managing() {
        browse("Managing");
    }

    @Test
    void slowWork() {
        browse("SlowWork");
    }

    @Test
    void terminals() {
        browse("Terminals");
    }

    @Test
    void logs() {
        HOST.text("printf '[vm]\\nlog_mib = 2\\n' > \"$RAMET_HOME/config.toml\"");
        browse("Logs");
    }

    @Test
    void narrow() {
        browse("Narrow");
    }
}
