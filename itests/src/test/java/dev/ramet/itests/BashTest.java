package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.itests.rig.Bash;
import dev.ramet.itests.rig.Result;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A check in a test's script can fail. */
class BashTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "! true",
                "a\n    ! true\nb",
                "a; ! true 2> /dev/null; b",
                "a && ! true; b",
                "! a | grep b; c || d",
                "if a; then ! true; fi",
                "for a in b; do ! true; done",
                "f() { ! true; b; }",
                "(! true); b",
                "a=$(! true; b)",
                "ramet exec a sh -ec '! true; b'",
                "ramet exec a sh -ec 'a; ! true; b'",
                "! a || exit 1; ! true; b"
            })
    void aNegationThatNothingReadsIsRefused(String script) {
        assertThrows(IllegalArgumentException.class, () -> Bash.command(script));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "if ! a; then b; fi",
                "until a && ! b; do c; done",
                "! a | b || exit 1; c",
                "a && ! b && echo refused",
                "eventually eval '! a | grep b'; c",
                "[ ! -e a ]; [[ -e a && ! -e b ]]; test ! a = b",
                "find . \\( ! -name a \\); wait $!; b"
            })
    void otherExclamationMarksPass(String script) {
        assertEquals(script, Bash.checked(script));
    }

    @ParameterizedTest
    @CsvSource({"not false, went on", "not true, ''", "not no-such-command, ''", "false | true, ''"})
    void aScriptStopsAtAFailedCheck(String check, String output) {
        assertEquals(
                output,
                Result.of(new ProcessBuilder(Bash.command(check + "; echo went on")))
                        .stdout()
                        .strip());
    }
}
