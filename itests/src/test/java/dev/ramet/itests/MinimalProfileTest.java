package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The profile {@code minimal}. Its kernel is built once, into the tests' cache. */
class MinimalProfileTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void badSettingsAreNamedBeforeAnythingIsFetched() {
        HOST.text("printf '[guest.minimal]\\nfragment = \"more.config\"' > \"$RAMET_HOME/config.toml\"");
        HOST.run("ramet setup --profile minimal").assertRefused("more.config is not a readable file");
        HOST.run("printf '# mine\\nwireguard\\n' > \"$RAMET_HOME/more.config\"; ramet setup --profile minimal")
                .assertRefused("more.config, line 2: \"wireguard\" is not like CONFIG_NAME=y");
    }

    @Slow
    @Test
    void aProfilesFragmentIsTriedOnThePinnedSourceBeforeTheBuild() {
        ProcessBuilder download =
                new ProcessBuilder(Checkout.INSTALLATION + "/libexec/debian-package", "linux-source", "all");
        download.environment().put("RAMET_CACHE", Checkout.WORK + "/cache");
        Result.of(download).text();
        HOST.run("""
                echo CONFIG_NO_SUCH_OPTION=y > "$RAMET_HOME/odd.config"
                printf '[profile.odd]\\nfragment = "odd.config"' > "$RAMET_HOME/config.toml"; ramet setup --profile odd
                """, Duration.ofMinutes(10)).assertRefused("the kernel did not take CONFIG_NO_SUCH_OPTION=y");
    }

    @Slow
    @Test
    void passesTheEndToEndTestsAndItsSuite() {
        Checkout.setUpProfile("minimal", HOST.folder().resolve("online"));

        assertEquals(
                "",
                HOST.run("ramet setup --profile minimal 2>&1 | grep -i compil").stdout());
        assertEquals(
                "ramet@minimal",
                HOST.text("ramet run --rm --profile minimal builtin/busybox grep -o ramet@minimal /proc/version"));
        String suite = Checkout.ROOT + "/itests/lab/suite";
        HOST.text("'" + suite + "' 'suites.BuiltIn$Minimal'");
        ProcessBuilder tests = new ProcessBuilder(
                suite,
                "LifecycleTest",
                "CloneTest",
                "EveryNetworkTest",
                "PodmanParityTest",
                "PoolTest",
                "DiffTest",
                "BalloonTest");
        tests.environment().put(TestHost.PROFILE_VARIABLE, "minimal");
        System.out.println(Result.of(tests, Duration.ofHours(1)).text());
    }
}
