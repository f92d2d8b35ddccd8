package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestBundles;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.osgi.framework.Constants;

/** Bundles come and go under running VMs. */
class HotSwapTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final List<String> SWAPPED = List.of(
            "core",
            "hypervisor.qemu",
            "hypervisor.gvisor",
            "hypervisor.firecracker",
            "hypervisor.cloud.hypervisor",
            "network.pasta",
            "network.none",
            "storage.overlay",
            "memory.file",
            "page.server",
            "storage.btrfs",
            "guest.distro",
            "image.builtin",
            "image.skopeo",
            "image.store");

    private static final String FELIX = """
            ramet shell 'lb -s' > bundles
            felix() { ramet shell "felix:$1 $(awk -F'|' -v name="dev.ramet.$2 " 'index($4, name) == 1 { print $1 + 0 }' bundles)"; }
            """;

    private static final String PRELUDE = FELIX + """
            ramet run -d --name a -p 80 builtin/busybox httpd -f -h / > /dev/null; vmm=$(field a pid); daemon=$(daemon_pid)
            """;

    @Test
    void noSwapLosesAVmOrAByte() {
        assertEquals("whole\nsame VM, same daemon", HOST.text(PRELUDE + """
                rm -f enough; : > received
                (i=0; until [ -e enough ]; do seq $((i + 1)) $((i += 2000)); sleep 0.02; done) | tee sent | ramet exec -i a cat > received & streaming=$!
                flows() { local before=$(stat -c %%s received); eventually eval '[ $(stat -c %%s received) -gt $before ]'; }
                flows
                for bundle in %s; do
                    felix update $bundle; flows
                    felix stop $bundle; felix start $bundle; flows
                done
                felix stop core; fails 'the bundle dev.ramet.core' ramet ls; felix start core; flows
                touch enough; wait $streaming; cmp sent received && echo whole
                ramet exec $(ramet fork a) true; [ $vmm = $(field a pid) -a $daemon = $(daemon_pid) ] && echo same VM, same daemon
                """.formatted(String.join(" ", SWAPPED))));
    }

    @Test
    void commandsThatArriveDuringAnUpdateDoNotFailIt() {
        assertEquals("", HOST.text(FELIX + """
            rm -f enough; until [ -e enough ]; do ramet plugins &> /dev/null || true; done & asking=$!
            trap 'touch enough; wait $asking' EXIT
            for round in $(seq 15); do felix update core; done
            """));
    }

    @Test
    void aVmWhoseBackendIsAwayIsListedAndNamesIt() {
        String missing = "the hypervisor qemu needs the bundle dev.ramet.hypervisor.qemu";
        assertEquals("running\nstill answers", HOST.text(PRELUDE + """
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name b > /dev/null
                felix stop hypervisor.qemu; field a status; ramet exec a echo still answers
                """));
        for (String command : List.of("pause a", "fork a", "clone s")) {
            HOST.run("ramet " + command).assertRefused(missing);
        }
        HOST.text("ramet shell felix:update dev.ramet.core");
        for (String command : List.of("exec a true", "stop a", "kill -s HUP a")) {
            HOST.run("ramet " + command).assertRefused(missing);
        }
        assertEquals(
                "b\nback", HOST.text(FELIX + "ramet rm -f b; felix start hypervisor.qemu; ramet exec a echo back"));
    }

    /** The jar comes through a FIFO, so that the client is gone before core starts again. */
    @Test
    void anUpdateOfCoreRunsToItsEndThoughItsClientIsKilled() {
        assertEquals("alive", HOST.text("""
                quietly ramet run -d --name a builtin/busybox sleep 999
                components() { ramet shell scr:list | grep -A1 '^dev.ramet.core.*VmRegistry' | grep -o 'Id: [0-9]*, State: *ACTIVE'; }
                before=$(components)
                mkfifo core.jar; ramet shell "felix:update dev.ramet.core file:$PWD/core.jar" & client=$!
                { kill -KILL $client; sleep 2; cat '%s'/bundles/core-*.jar; } > core.jar
                eventually eval 'now=$(components) && [ "$now" != "$before" ]'
                ramet exec a echo alive
                """.formatted(Checkout.INSTALLATION)));
    }

    /**
     * The first census follows an update of each bundle, so that whatever is made only once is in both. Each begins with one of core,
     * since a VM has one more thread for a while after its adoption.
     */
    @Slow
    @Test
    void fiftyUpdatesLeakNothing() {
        // What earlier tests left waiting in the daemon would be in the first census alone.
        HOST.text("ramet daemon stop");
        List<String> censuses = HOST.text(PRELUDE + """
                jcmd() { "$(cat '%s/lib/java-home')/bin/jcmd" $daemon "$@"; }
                use() { ramet rm -f $(ramet clone s) > /dev/null; ramet exec a true; ramet plugins > /dev/null; }
                census() {
                    felix update core; use; eventually eval 'ramet pool ls -a --json | grep -q "ready.: *1"'
                    sleep 2; jcmd GC.run > /dev/null; jcmd GC.run > /dev/null; jcmd Thread.dump_to_file -overwrite $PWD/threads > /dev/null
                    echo loaders $(jcmd VM.classloader_stats | grep -c BundleClassLoader) descriptors $(ls /proc/$daemon/fd | wc -l) \\
                        threads $(grep '^#' threads | grep -vc -e ForkJoinPool -e 'process reaper' -e 'Felix Resolver')
                }
                ramet snapshot create a --tag s > /dev/null; bundles=(%s)
                for bundle in ${bundles[@]}; do felix update $bundle; use; done; census
                for round in $(seq 50); do felix update ${bundles[round %% 2 ? 0 : round / 2 %% ${#bundles[@]}]}; use; done; census
                """.formatted(Checkout.INSTALLATION, String.join(" ", SWAPPED)))
                .lines()
                .toList();
        assertTrue(censuses.getFirst().matches("loaders [1-9]\\d descriptors \\d+ threads \\d+"), censuses::toString);
        assertEquals(censuses.getFirst(), censuses.getLast());
    }

    @Slow
    @Test
    void aBrokenJarIsReportedAndHarmsNothing() throws IOException {
        Path jars = Files.createDirectory(HOST.folder().resolve("jars"));
        Files.writeString(jars.resolve("truncated.jar"), "PK");
        TestBundles.write(jars.resolve("plain.jar"), Map.of());
        TestBundles.write(
                jars.resolve("needy.jar"),
                TestBundles.named("needy", Constants.IMPORT_PACKAGE, "dev.ramet.api;version=99"));
        TestBundles.write(
                jars.resolve("failing.jar"),
                TestBundles.named("failing", Constants.BUNDLE_ACTIVATOR, "no.such.Activator"));
        Files.copy(
                Folders.list(Checkout.INSTALLATION.resolve("bundles")).stream()
                        .filter(jar -> jar.toString().contains("network-none"))
                        .findFirst()
                        .orElseThrow(),
                jars.resolve("twin.jar"));

        JsonNode plugins = HOST.run(PRELUDE + """
                mv jars/* "$RAMET_HOME/plugins"; eventually eval '[ $(ramet plugins | grep -c ^bundle) = 5 ]'
                ramet exec $(ramet fork a) true; ramet plugins --json
                rm "$RAMET_HOME"/plugins/*; eventually eval '! ramet plugins | grep ^bundle'; : > "$RAMET_HOME/daemon.log"
                """).json();
        Map<String, String> reasons = plugins.valueStream()
                .filter(plugin -> plugin.get("kind").asText().equals("bundle"))
                .collect(Collectors.toMap(
                        plugin -> plugin.get("name").asText(),
                        plugin -> plugin.get("reason").asText()));
        Map<String, String> expected = Map.of(
                "truncated.jar", "cannot be read as a bundle",
                "plain.jar", "not an OSGi bundle",
                "needy.jar", "nothing provides (&(osgi.wiring.package=dev.ramet.api)(version>=99",
                "failing.jar", "no.such.Activator",
                "twin.jar", "dev.ramet.network.none 0.2.0 is already installed");
        assertEquals(expected.keySet(), reasons.keySet());
        expected.forEach((jar, reason) -> assertTrue(reasons.get(jar).contains(reason), reasons::toString));
        assertEquals(
                "still there", HOST.text("sleep 2; ramet run --rm --network none builtin/busybox echo still there"));
    }
}
