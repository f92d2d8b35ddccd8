package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.guest.FileScenarios;
import dev.ramet.itests.guest.KeptScenarios;
import dev.ramet.itests.guest.PortScenarios;
import dev.ramet.itests.guest.Scenarios;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestBundles;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.osgi.framework.Constants;

/** A container's files, kept commands and ports, through the Java API. The assertions are in the package {@code guest}. */
@Slow
class GuestAccessTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    private static final String TOOLS = """
            up() { quietly ramet run -d --name a -w /tmp "$@" oci:toolbox:latest sleep 3600; }
            check() {
                local vm=$1 type=$2 said; shift 2
                for method; do
                    said=$(timeout 100 ramet shell "scenario ${type}Scenarios $method $vm" 2>&1) || true
                    [ "$said" = passed ] || echo "$method in $vm: $said"
                done
            }
            loaded() { ramet shell lb | grep 'Active.*example.scenarios'; }
            eventually loaded
            """;

    @BeforeAll
    static void dropScenariosIn() throws IOException {
        TestImages.toolbox(HOST);
        TestBundles.write(
                HOST.folder().resolve("scenarios.jar"),
                TestBundles.named(
                        "example.scenarios",
                        Constants.BUNDLE_ACTIVATOR,
                        Scenarios.class.getName(),
                        Constants.IMPORT_PACKAGE,
                        "dev.ramet.api,dev.ramet.api.service,dev.ramet.api.vm,org.osgi.framework"),
                Stream.of(Scenarios.class, FileScenarios.class, KeptScenarios.class, PortScenarios.class)
                        .flatMap(type -> Stream.of(type.getNestMembers()))
                        .toArray(Class<?>[]::new));
        HOST.text("mkdir -p \"$RAMET_HOME/plugins\"; cp scenarios.jar \"$RAMET_HOME/plugins\"");
    }

    @OnBothEngines
    void filesAreReadWrittenAndWatchedAsTheirUserMay(String engine) {
        passes(engine, """
                up --tmpfs /small:size=1m; check a File everyday replacing refusals watching withoutTools
                quietly ramet stop -t 0 a; check a File stopped
                quietly ramet rm a; up --cap-drop ALL; check a File powerlessRoot
                """);
    }

    @OnBothEngines
    void keptCommandsOutliveTheirReaders(String engine) {
        passes(engine, "up -m 2g; check a Kept everyday floods crowd");
    }

    @OnBothEngines
    void keptCommandsRunOnInClonesAndUnderAnotherDaemon(String engine) {
        passes(engine, """
                up; check a Kept begin
                check "$(ramet fork a)" Kept resume
                quietly ramet snapshot create --tag paused a
                kill -9 "$(daemon_pid)"; eventually loaded; check a Kept resume
                quietly ramet rm -f -t 0 a; quietly ramet clone --name b paused; ramet daemon stop
                eventually loaded; check b Kept resume
                """);
    }

    @OnBothEngines
    void portsThatAreNotPublishedCanBeDialled(String engine) {
        passes(engine, "up; check \"$(ramet fork a)\" Port everyday");
    }

    private static void passes(String engine, String script) {
        HOST.use(engine);
        assertEquals("", HOST.run(TOOLS + script, Duration.ofMinutes(8)).text());
    }
}
