package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.TestHost;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of file that users write, as editors save it. */
class SavedFilesTest {
    private static final String SAVING = """
            crlf() { sed 's/$/\\r\\n\\r/'; }
            bom() { printf '\\xef\\xbb\\xbf'; cat; }
            utf16() { crlf | iconv -t UTF-16; }
            bare16() { iconv -t UTF-16LE; }
            tabs() { sed 's/^  /\\t/; s/ = /\\t=\\t/; s/^B/\\tB/'; }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            env | A=1\\nB=é | ramet run --rm --env-file env builtin/busybox sh -c 'echo $A$B.' | same
            $RAMET_HOME/config.toml | [vm]\\nhypervisor = \\042absent\\042 | ramet run builtin/busybox true | same
            compose.yaml | services:\\n  a: {image: builtin/busybox, command: é} | ramet group digest -f compose.yaml | line 2
            sim.yaml | services:\\n  a: {image: builtin/busybox, command: é}\\nx-ramet-sim:\\n  duration: 5s | ramet sim plan sim.yaml --seed 1 | line 2
            """)
    void givesTheCleanResultOrNamesTheCause(String file, String content, String command, String withTabs) {
        Function<String, Result> saved =
                how -> HOST.run(SAVING + "printf '%s\\n' | %s > \"%s\"; %s".formatted(content, how, file, command));
        // The first also loads the image, and says so.
        var _ = saved.apply("cat");
        Result clean = saved.apply("cat");
        assertTrue(
                file.endsWith("toml")
                        ? (clean.stderr().contains("absent") && !clean.stderr().contains("earlier"))
                        : clean.status() == 0,
                clean::toString);
        for (String how : List.of("crlf", "bom", "utf16")) {
            assertEquals(clean, saved.apply(how), how);
        }
        assertTrue(saved.apply("bare16").stderr().contains("save it as UTF-8"));
        Result tabbed = saved.apply("tabs");
        assertTrue(
                withTabs.equals("same")
                        ? tabbed.equals(clean)
                        : tabbed.stderr().contains(withTabs)
                                && tabbed.stderr().toLowerCase(Locale.ROOT).contains("tab"),
                tabbed::toString);
    }
}
