package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Terminal;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shell, the plug-in folder, settings, help and the doctor. */
class PlatformTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void theShellCompletesRemembersAndRunsBothKindsOfCommand() {
        HOST.text("ramet run -d --name the-only-one builtin/busybox sh -c 'echo begun; exec sleep 1000'");
        try (Terminal terminal = new Terminal(HOST)) {
            terminal.type("ramet shell").await("^ramet>");
            terminal.type("lb | grep pasta").await("Active.*ramet-network-pasta");
            terminal.keys("insp", "Tab", "the-", "Tab")
                    .await("ramet> inspect the-only-one")
                    .keys("Enter")
                    .await("\"accelerator\"");
            terminal.type("exec -it the-only-one sh")
                    .await("^/ #")
                    .type("echo $((6 * 7)); exit")
                    .await("^42\\nramet>");
            // A key that comes before the command runs would only discard the line.
            terminal.type("logs -f the-only-one").await("^begun").keys("C-c").await("cancelled");
            terminal.type("exit").await("^host>$");
            terminal.type("clear; ramet shell")
                    .await("\\ATab.*\\nramet>\\z")
                    .keys("Up", "Up")
                    .await("ramet> logs -f the-only-one");
            terminal.keys("C-u", "C-d").await("^host>$");
        }
    }

    /** Repeated, since the hang-up's signals race with the end of the input. */
    @RepeatedTest(10)
    void aShellWhoseTerminalIsClosedAtThePromptEndsWithoutAnError() {
        try (Terminal terminal = new Terminal(HOST)) {
            terminal.type("(trap '' HUP; ramet shell; echo $? > status)").await("^ramet>");
        }
        assertEquals("0", HOST.text("eventually test -s status; cat status; rm status"));
    }

    @Test
    void commandsReturnValuesToGogo() {
        HOST.text("ramet run -d --name a builtin/busybox sleep 1000");
        assertEquals("a", HOST.text("ramet shell '((ramet:ls) get 0) name'"));
        assertEquals("007 1.10 true", HOST.text("ramet shell 'exec a echo 007 1.10 true'"));
        assertEquals("PIPED", HOST.text("printf 'echo piped | exec -i a tr a-z A-Z\\r\\n' | ramet shell"));
        assertEquals(3, HOST.run("ramet shell \"exec a sh -c 'exit 3'\"").status());
        assertTrue(HOST.text("ramet shell scr:list").contains("dev.ramet.core.internal.lifecycle.VmRegistry"));
        HOST.run("ramet shell 'inspect absent'").assertRefused("no VM has");
    }

    @Test
    void aBundleInThePluginFolderComesAndGoes() throws IOException {
        assertEquals("lo\nonly built-in", HOST.text("""
                ramet daemon start; mv '%s' "$RAMET_HOME/plugins/"
                eventually eval 'ramet plugins | grep -q dropped-in'
                ramet run --rm --network dropped-in builtin/busybox ls /sys/class/net
                rm "$RAMET_HOME"/plugins/*.jar
                eventually eval '! ramet plugins | grep dropped-in' && echo only built-in
                """.formatted(DroppedInNetwork.bundle(HOST.folder()))));
    }

    @Test
    void settingsApplyAtOnceHoweverTheFileWasSaved() {
        assertEquals("256", HOST.text("""
                printf '\\xef\\xbb\\xbf# mine\\r\\n\\r\\n[VM]\\r\\nMemory_MiB = 256\\r\\n' > "$RAMET_HOME/config.toml"
                ramet run --name a builtin/busybox true; field a memory_mib
                """));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[vm]\\nmemory = 256 | has no key memory",
                "[vm]\\ncpus = \"two\" | must be a whole number",
                "[vm]\\ncpus = -1 | out of range",
                "cpus = 2 | must stand under a table",
                "[vm]\\ncpus = | line 2",
            })
    void wrongSettingsAreNamed(String content, String cause) {
        Result listing = HOST.run(
                "ramet ls > /dev/null; printf '" + content + "' > \"$RAMET_HOME/config.toml\"; ramet ls --json");
        assertEquals("[]", listing.text());
        assertTrue(listing.stderr().contains(cause), listing::toString);
    }

    @Test
    void wrongSettingsLeaveTheEarlierOnesAndNeverTheDefaults() {
        Result result = HOST.run("""
                printf '[vm]\\nhypervisor = "absent"\\n' > "$RAMET_HOME/config.toml"; ramet ls > /dev/null
                echo 'cpus = ' >> "$RAMET_HOME/config.toml"; ramet run builtin/busybox true
                """);
        result.assertRefused("absent");
        assertTrue(result.stderr().contains("the earlier settings stay in force"), result::toString);
        HOST.run("ramet daemon stop; ramet ls").assertRefused("config.toml, line 3");
        HOST.text("ramet daemon stop; rm \"$RAMET_HOME/config.toml\" \"$RAMET_HOME/daemon.log\"");
    }

    @Test
    void aClientOfAnotherBuildIsToldWhatToDo() {
        String other =
                "mkdir -p other/{bin,lib}; cp $(command -v ramet) other/bin; echo 0123 > other/lib/build; ramet daemon start; ";
        HOST.run(other + "other/bin/ramet ls").assertRefused("of build 0123, but the running daemon is of build");
        HOST.run(other + "other/bin/ramet daemon stop; ramet daemon status").assertRefused("no daemon is running");
    }

    @Test
    void theLogIsLinesOfJsonAndIsRotated() {
        JsonNode entry = HOST.run("""
                ramet daemon start; cd "$RAMET_HOME"; truncate -s 8M daemon.log; touch daemon.log.{1,2,3}
                printf '[web]\\nlisten = "no\\\\n\\\\"where"' > config.toml; ramet ls > /dev/null; eventually grep where daemon.log
                [ "$(echo daemon.log*)" = 'daemon.log daemon.log.1 daemon.log.2 daemon.log.3' ]; [ -s daemon.log.1 ]
                cat daemon.log; rm config.toml daemon.log*; touch daemon.log
                """).json();
        assertEquals("SEVERE", entry.get("level").asText());
        assertTrue(entry.get("message").asText().contains("no\n\"where"), entry::toString);
        assertTrue(Instant.parse(entry.get("time").asText()).isBefore(Instant.now()));
    }

    @Test
    void anUnknownTableIsNamedAndPassedOver() {
        Result listing = HOST.run("printf '[qemu]\\nbinary = \"x\"' > \"$RAMET_HOME/config.toml\"; ramet ls --json");
        assertEquals("[]", listing.text());
        assertTrue(listing.stderr().contains("no bundle reads the table [qemu]"), listing::toString);
    }

    @Test
    void theDoctorNamesEachFix() {
        JsonNode findings = HOST.run("ramet doctor --json").json();
        assertTrue(findings.valueStream()
                .anyMatch(finding -> finding.get("detail").asText().contains("boots the guest")));
        findings.forEach(finding -> assertEquals(
                finding.get("verdict").asText().equals("ok"), finding.get("fix").isNull(), finding::toString));

        HOST.run(
                        "printf '[hypervisor.qemu]\\nbinary = \"absent\"' > \"$RAMET_HOME/config.toml\"; ramet run builtin/busybox true")
                .assertRefused("absent is not installed");
        Result broken = HOST.run(
                "printf '[hypervisor.qemu]\\nbinary = \"absent\"' > \"$RAMET_HOME/config.toml\"; ramet doctor");
        assertEquals(125, broken.status());
        assertTrue(broken.stdout().contains("Fix: sudo apt-get install qemu-system-x86"), broken::toString);
    }

    @Test
    void emulationCanBeForbidden() {
        assumeTrue(HOST.text("ramet setup").contains("emulated"), "KVM works here, so nothing would be emulated");
        HOST.run(
                        "printf '[vm]\\nallow_emulation = false' > \"$RAMET_HOME/config.toml\"; ramet run builtin/busybox true")
                .assertRefused("the settings forbid emulation");
    }

    @Test
    void everyCommandHasHelpWithAnExampleAndIsInTheManual() throws IOException {
        String manual = Files.readString(Checkout.ROOT.resolve("docs/commands.md"));
        List<String> commands = HOST.text("ramet --help")
                .lines()
                .filter(line -> line.startsWith("  "))
                .map(line -> line.substring(0, 20).strip())
                .toList();
        assertTrue(commands.size() > 30, commands::toString);
        for (String command : commands) {
            assertTrue(
                    HOST.text("ramet " + command + " --help").matches("(?s).*Example:\n.*ramet " + command + ".*"),
                    command);
            assertTrue(manual.contains("`" + command), command + " is not in docs/commands.md");
        }
        assertEquals("snapshot", HOST.text("""
                set +e; source <(ramet completion bash); COMP_WORDS=(ramet snap) COMP_CWORD=1 COMP_LINE='ramet snap'; _complete_ramet; echo "${COMPREPLY[@]}"
                """));
    }
}
