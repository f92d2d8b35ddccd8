package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows a page of the manual as its reader would, in one shell. CONTRIBUTING.md says what each kind of block means. */
public final class Walkthrough {
    private static final String END_OF_STEP = "-- end of a step --";
    private static final Pattern EXPECTED_STATUS = Pattern.compile("(?m)^(.*\\S) +# exits with (\\d+)$");
    private static final Pattern SAVED = Pattern.compile("\\w+ file=(\\S+)");

    private record Step(String commands, List<String> shown) {}

    private final List<Page.Block> blocks;

    private Walkthrough(List<Page.Block> blocks) {
        assertFalse(blocks.isEmpty(), "there is nothing to run");
        this.blocks = blocks;
    }

    public static Walkthrough of(String file) {
        return of(Page.read(Path.of(file)));
    }

    public static Walkthrough of(Page page) {
        return new Walkthrough(page.blocks());
    }

    public Walkthrough only(String heading) {
        return keeping(block -> block.heading().equals(heading));
    }

    public Walkthrough without(String heading) {
        return keeping(block -> !block.heading().equals(heading));
    }

    private Walkthrough keeping(Predicate<Page.Block> wanted) {
        List<Page.Block> kept = blocks.stream().filter(wanted).toList();
        assertTrue(kept.size() < blocks.size(), "the page has no such heading");
        return new Walkthrough(kept);
    }

    /** Takes an alternative that the page offers in its prose. */
    public Walkthrough replacing(String command, String alternative) {
        List<Page.Block> changed = blocks.stream()
                .map(block -> new Page.Block(
                        block.heading(), block.info(), block.text().replace(command, alternative)))
                .toList();
        assertFalse(changed.equals(blocks), "the page has no " + command);
        return new Walkthrough(changed);
    }

    /** Adds commands of the test's own, which see the page's variables. */
    public Walkthrough then(String commands) {
        return new Walkthrough(Stream.concat(blocks.stream(), Stream.of(new Page.Block("", "sh", commands)))
                .toList());
    }

    /** Runs the page after {@code preparation}, and checks that each step printed what the page shows. */
    public void follow(TestHost host, String preparation) {
        check(host.run(preparation + "\n" + script(), Duration.ofHours(1)));
    }

    public String script() {
        return steps().stream()
                .map(step -> step.commands() + "\necho '" + END_OF_STEP + "'\n")
                .collect(Collectors.joining("", "exec 2>&1\n", ""));
    }

    public void check(Result result) {
        List<Step> steps = steps();
        String[] outputs = result.stdout().split(END_OF_STEP + "\n", -1);
        int ended = outputs.length - 1;
        assertTrue(
                ended == steps.size(),
                () -> "this failed:\n" + steps.get(ended).commands() + "\n" + outputs[ended] + result.stderr());
        assertEquals(0, result.status(), result::toString);
        for (int number = 0; number < ended; number++) {
            Step step = steps.get(number);
            String output = outputs[number];
            Iterator<String> lines = output.lines().iterator();
            for (String shown : step.shown()) {
                assertTrue(
                        advanceTo(shown, lines),
                        () -> step.commands() + "did not print \"" + shown + "\" in its place, but:\n" + output);
            }
        }
    }

    private static boolean advanceTo(String shown, Iterator<String> lines) {
        Pattern wanted = Pattern.compile(Pattern.quote(shown).replace("…", "\\E.*\\Q"));
        while (lines.hasNext()) {
            if (wanted.matcher(lines.next()).matches()) {
                return true;
            }
        }
        return false;
    }

    private List<Step> steps() {
        List<Step> steps = new ArrayList<>();
        for (Page.Block block : blocks) {
            var saved = SAVED.matcher(block.info());
            if (saved.matches()) {
                steps.add(new Step(
                        "cat > %s <<'END OF FILE'\n%sEND OF FILE".formatted(saved.group(1), block.text()), List.of()));
            } else if (block.info().equals("sh")) {
                steps.add(new Step(
                        EXPECTED_STATUS
                                .matcher(block.text())
                                .replaceAll("ended_with=0; $1 || ended_with=\\$?; [ \\$ended_with = $2 ]"),
                        List.of()));
            } else if (block.info().equals("text")) {
                steps.add(new Step(
                        steps.removeLast().commands(), block.text().lines().toList()));
            }
        }
        return steps;
    }
}
