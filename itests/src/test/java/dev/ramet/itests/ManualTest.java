package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Bash;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Page;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Walkthrough;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual hangs together, and the checks of it can fail. {@code GuidesTest} runs its commands. */
class ManualTest {
    private static final Path ROOT = Checkout.ROOT.normalize();

    @Test
    void everyRelativeLinkLeadsToAFileAndAHeading() {
        assertEquals(
                List.of(),
                pages().flatMap(page -> brokenLinks(page).map(link -> ROOT.relativize(page) + ": " + link))
                        .toList());
    }

    @Test
    void theReadmeListsEveryPage() {
        List<Path> listed = Page.read(Path.of("README.md")).links().stream()
                .map(ROOT::resolve)
                .toList();
        assertEquals(
                List.of(),
                pages().filter(page -> page.startsWith(ROOT.resolve("docs")) && !listed.contains(page))
                        .toList());
    }

    @Test
    void everyGuideIsFollowedByATest() throws IOException {
        Path tests = ROOT.resolve("itests/src/test/java/dev/ramet/itests");
        String sources = Files.readString(tests.resolve("GuidesTest.java"))
                + Files.readString(tests.resolve("ThirdPartyTest.java"));
        assertEquals(
                List.of(),
                pages().map(ROOT::relativize)
                        .filter(page -> page.startsWith("docs/guides") && !sources.contains("\"" + page + "\""))
                        .toList());
    }

    @Test
    void aMissingFileOrHeadingIsFound(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("b.md"), "# A `clone's` port, again\n```\n# In a block\n```");
        Path page = Files.writeString(folder.resolve("a.md"), """
                # Top
                [x](#top) [x](b.md#a-clones-port-again) [x](https://example.org/absent) `[x](quoted.md)`
                [x](#absent) [x](b.md#in-a-block) ![x](absent.png)
                """);
        assertEquals(
                List.of("#absent", "b.md#in-a-block", "absent.png"),
                brokenLinks(page).toList());
    }

    @Test
    void aWalkthroughKeepsItsShellAndComparesWhatIsShown() {
        follow("""
                ```sh
                word=one; sh -c 'exit 3'    # exits with 3
                ```
                ```python
                is only read
                ```
                ```sh
                echo $word; echo passed over; echo 'two (a) three' >&2
                ```
                ```text
                one
                two (…) three
                ```
                """);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "false\necho a",
                "exit 0",
                "true # exits with 1",
                "sh -c 'exit 125' # exits with 1",
                "echo ab\n```\n```text\na",
                "echo a; echo b\n```\n```text\nb\na",
                "echo a\n```\n```sh\ntrue\n```\n```text\na"
            })
    void aWalkthroughFailsWhereItsReaderWouldTrip(String blocks) {
        assertThrows(AssertionError.class, () -> follow("```sh\n" + blocks + "\n```"));
    }

    private static void follow(String markdown) {
        Walkthrough walkthrough = Walkthrough.of(Page.parse(markdown));
        walkthrough.check(Result.of(new ProcessBuilder(Bash.command(walkthrough.script()))));
    }

    private static Stream<Path> pages() {
        List<String> found = Result.of(new ProcessBuilder(
                                Bash.command(
                                        "find . \\( -name target -o -name node_modules -o -name '.?*' \\) -prune -o -name '*.md' -printf '%P\\n'"))
                        .directory(ROOT.toFile()))
                .text()
                .lines()
                .toList();
        assertTrue(found.contains("README.md"));
        return found.stream().sorted().map(ROOT::resolve);
    }

    private static Stream<String> brokenLinks(Path page) {
        return Page.read(page).links().stream().filter(link -> !link.matches("[a-z]+:.*") && !resolves(page, link));
    }

    private static boolean resolves(Path page, String link) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        return Files.exists(target)
                && (parts.length == 1 || Page.read(target).anchors().contains(parts[1]));
    }
}
