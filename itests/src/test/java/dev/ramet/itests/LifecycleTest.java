package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What VMs do that containers do not: boot, reboot, crash. And health, names and refusals. */
class LifecycleTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String IDLE = "ramet run -d --name a builtin/busybox sleep 1000 > /dev/null\n";

    @Slow
    @Test
    void aCancelledRemovalLeavesTheVmAsItWas() {
        assertEquals("unsynced\nrebooted", HOST.text("""
            ramet run -d --name a builtin/busybox sh -c 'trap "echo asked" TERM; echo ready; while :; do sleep 0.1; done' >/dev/null
            eventually logged a ready
            cancel_removal() { ramet rm -f -t 600 a & eventually eval "[ \\$(logged a asked) = $1 ]"; kill $!; wait $! || true; }
            cancel_removal 1
            ramet exec a sh -c 'echo unsynced > /file'
            ramet kill a >/dev/null; ramet start a >/dev/null
            ramet exec a cat /file
            eventually eval '[ $(logged a ready) = 2 ]'
            cancel_removal 2
            ramet exec -d --vm a reboot
            eventually eval '[ $(logged a ready) = 3 ]' && echo rebooted
            """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--privileged a reboot -f", "--vm a reboot -f", "--vm a reboot"})
    void aRebootRestartsInPlaceWithTheDisk(String reboot) {
        assertEquals("boots 1\nboots 2\nsame port, new boot id", HOST.text("""
                ramet run -d --name a -p 80 builtin/busybox sh -c 'echo >> /n; echo boots $(wc -l < /n); sleep 1000' > /dev/null
                eventually logged a boots
                port=$(ramet port a 80); id=$(ramet exec a cat /proc/sys/kernel/random/boot_id)
                ramet exec %s 2> /dev/null || true
                eventually logged a 'boots 2'; ramet logs a
                [ $port = $(ramet port a 80) -a $id != $(ramet exec a cat /proc/sys/kernel/random/boot_id) ] && echo same port, new boot id
                """.formatted(reboot)));
    }

    @Test
    void aForegroundClientStaysThroughAReboot() {
        assertEquals(new Result(4, "first\nsecond\n", ""), HOST.run("""
                ramet image pull builtin/busybox > /dev/null 2>&1
                ramet run --rm --log-level error --privileged builtin/busybox sh -c '[ -e /x ] && { echo second; exit 4; }; touch /x; echo first; reboot -f'
                """));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "kill -9 $(field a pid) | the VMM ended with signal 9",
                "kill -9 $(ps -o ppid= -p $(field a pid)) | its processes were killed",
                "ramet exec -d --vm a sh -c 'sleep 1; echo c > /proc/sysrq-trigger' | Kernel panic",
            })
    void noExitStatusIsInvented(String disaster, String cause) {
        Result client = HOST.run("ramet run --name a builtin/busybox sleep 1000 & eventually is a status running; "
                + disaster + "; wait $!");
        client.assertRefused(cause);
        HOST.run("ramet wait a").assertRefused(cause);
        assertTrue(HOST.run("ramet inspect a").json().get("exit_code").isNull());
        assertEquals("back", HOST.text("ramet start a > /dev/null; ramet exec a echo back"));
    }

    @Slow
    @Test
    void aFailedBootShowsTheConsole() {
        HOST.run("""
                { printf '[guest.%s]\\nboot_arguments = ["rdinit=/absent"]\\n' distro minimal; printf '[vm]\\nkvm_probe_timeout = 1'; } > "$RAMET_HOME/config.toml"
                ramet run builtin/busybox true
                """).assertRefused("Kernel panic");
        HOST.text(
                "rm \"$RAMET_HOME/config.toml\"; " + IDLE
                        + "ramet stop -t 0 a; cd \"$RAMET_HOME/vms/$(field a id)\"; rm image.squashfs; truncate -s 1M image.squashfs");
        Result unmountable = HOST.run("ramet start a");
        unmountable.assertRefused("mount /dev/vda");
    }

    @Test
    void execVmRunsOutsideTheContainer() {
        assertEquals("sleep\ninit\ninside", HOST.text(IDLE + """
                ramet exec a sh -c 'cat /proc/1/comm; echo inside > /file'
                ramet exec --vm --pid $(field a pid) -- cat /proc/1/comm /container/file
                """));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--health-cmd 'test -e /www/ok'",
                "--health-check http://localhost:8080/ok",
                "--health-log '^now (ready|set)$'"
            })
    void waitReturnsOnlyOnceHealthy(String check) {
        assertEquals("healthy\n/www/ok", HOST.text("""
                ramet run --wait --name a --network none %s builtin/busybox \\
                  sh -c 'mkdir /www; httpd -p 8080 -h /www; echo not now ready; sleep 2; touch /www/ok; echo now ready >&2; sleep 1000' > /dev/null
                field a health; ramet exec a ls /www/ok
                """.formatted(check)));
    }

    @Test
    void healthFollowsTheWorkload() {
        HOST.run(
                        "ramet run --wait --wait-timeout 5 --name a --health-cmd 'cat /ok' --health-interval 200ms builtin/busybox sleep 1000")
                .assertRefused("can't open '/ok'");
        HOST.text(
                "ramet exec a touch /ok; eventually is a health healthy; ramet exec a rm /ok; eventually is a health unhealthy");
        HOST.run("ramet run --wait --rm --health-cmd false builtin/busybox sh -c 'echo bad password; exit 3'")
                .assertRefused("bad password");
    }

    @Test
    void argumentsAndVariablesNeedNotBeUtf8() {
        assertEquals(
                "\u00ff \u00fe", HOST.text("ramet run --rm -e $'V=\\xfe' builtin/busybox sh -c 'echo $0 $V' $'\\xff'"));
    }

    @Test
    void namesAreUniqueUnderARace() {
        assertEquals("1", HOST.text("""
                for i in $(seq 8); do ramet run -d --name same builtin/busybox sleep 1000 2> /dev/null & done | wc -l
                """));
        assertEquals(1, HOST.run("ramet ls -a --json").json().size());
    }

    @Test
    void aVmHasTheSizeAskedFor() {
        assertEquals(
                "2 3",
                HOST.text(
                        "ramet run --rm --cpus 2 -m 4g builtin/busybox sh -c 'echo $(nproc) $(($(free -m | awk \"/Mem/ { print \\$2 }\") / 1024))'"));
    }

    @Slow
    @Test
    void theLogIsBounded() {
        assertEquals("2000000\nbounded\n2000000", HOST.text("""
                printf '[vm]\\nlog_mib = 2' > "$RAMET_HOME/config.toml"
                ramet run --name a builtin/busybox seq 2000000 | (sleep 4; wc -l)
                not ramet logs a > kept 2> /dev/null; [ $(wc -c < kept) -lt 5000000 ]; echo bounded
                tail -1 kept
                """));
    }

    @Test
    void refusalsNameTheCauseAndLeaveNothing() {
        assertAll(Map.ofEntries(
                        Map.entry("run --name 'a b' builtin/busybox", "not a valid name"),
                        Map.entry("run -h 'a\nb' builtin/busybox", "not a valid host name"),
                        Map.entry("run -m 512 builtin/busybox", "for MiB write 512m"),
                        Map.entry("run -m 2m builtin/busybox", "at least 6 MiB"),
                        Map.entry("run -p 70000 builtin/busybox", "between 1 and 65535"),
                        Map.entry(
                                "run -p 80 --network none builtin/busybox",
                                "publishing a port does not go with the network mode none"),
                        Map.entry("run -p 18000:80,18000:81 builtin/busybox", "already in use"),
                        Map.entry(
                                "run --hypervisor xen builtin/busybox",
                                "there is: firecracker, cloud-hypervisor, gvisor, qemu"),
                        Map.entry("run --health-log '(' builtin/busybox", "not a regular expression"),
                        Map.entry("run --health-check ftp://x builtin/busybox", "not a health URL"),
                        Map.entry("run -w relative builtin/busybox", "absolute path"),
                        Map.entry("run oci:./absent", "absent"),
                        Map.entry("frobnicate", "unknown command"),
                        Map.entry("snapshot frobnicate", "ramet snapshot --help"),
                        Map.entry("clone absent", "no snapshot absent"),
                        Map.entry("stop", "name a VM"))
                .entrySet()
                .stream()
                .map(refusal -> () -> HOST.run("ramet " + refusal.getKey()).assertRefused(refusal.getValue())));
        assertEquals("", HOST.text("ramet ls -aq"));
        HOST.run(IDLE + "ramet rm a").assertRefused("rm -f");
        HOST.run("ramet rm -f --all --name other").assertRefused("either --all or names");
        for (String user : List.of("ghost", "4294967296")) {
            assertEquals(
                    new Result(126, "", "ramet: the user \"" + user + "\" is not in the container's /etc/passwd\n"),
                    HOST.run("ramet exec -u " + user + " a id"));
        }
        HOST.run("ramet pause a; ramet exec a true").assertRefused("ramet unpause a");
    }
}
