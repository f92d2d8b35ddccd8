package dev.ramet.itests.clients.console;

import static dev.ramet.itests.clients.console.Page.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.WindowType;

/** A live log, and a daemon that goes or hangs. */
class Logs {
    private static final String DAEMON = "ramet daemon status --json | sed -n 's/.*\"pid\": \\([0-9]*\\).*/\\1/p'";
    private static final String SELECT_FIRST_WORD = """
            const text = document.querySelector("#log > :last-child").firstChild;
            getSelection().setBaseAndExtent(text, 0, text, 4);
            """;

    @RegisterExtension
    final Page page = new Page();

    /** Its log is what {@link #print} is given. */
    private void follow(String vm) {
        shell("ramet run -d --name " + vm + " builtin/busybox sh -c 'mkfifo /said; echo line 0; exec cat 0<> /said'");
        page.choose(vm);
        page.await("#log", "line 0");
    }

    private static void print(String vm, String command) {
        shell("ramet exec " + vm + " sh -c '{ " + command + "; } > /said'");
    }

    @Test
    void aSelectionStaysAndThenTheBeginningIsCut() {
        follow("long");
        page.driver.executeScript(SELECT_FIRST_WORD);
        print("long", "seq 100000 140000");
        page.awaitThat("document.querySelector('#log').textContent.endsWith('140000\\n')");
        assertEquals("line", page.driver.executeScript("return getSelection().toString()"));
        assertFalse(page.find("#log .cut").isDisplayed());

        page.driver.executeScript("getSelection().removeAllRanges()");
        print("long", "echo more");
        page.await("#log .cut", "Earlier output is not shown");
        page.awaitThat("/^1[0-9]{5}\\n/.test(document.querySelector('#log > :last-child').textContent)");
        page.driver.navigate().refresh();
        page.await("#log", "(?s)^Earlier output is not shown[^\n]*\n139002\n.*\n140000\nmore$");
    }

    @Test
    void itCarriesOnAfterARestartWithNothingLostOrDoubled() throws IOException {
        follow("steady");
        print("steady", "echo line 1");
        page.await("#log", "line 1");
        shell("kill -KILL $(" + DAEMON + ")");
        page.await("#log", "cut here");
        print("steady", "echo line 2");
        page.await("#log", "^line 0\nline 1\nThe log was cut here.*\nline 2$");
        shell("ramet daemon stop");
        print("steady", "echo line 3");
        page.await("#log", "^line 0\nline 1\n.*\nline 2\nThe log was cut here.*\nline 3$");
        page.awaitNo("#offline", "\\w");
        page.screenshot("log");
    }

    @Test
    void whatTheLogDroppedWhileItsTabWasHiddenIsMarked() {
        follow("loud");
        String tab = page.driver.getWindowHandle();
        page.driver.switchTo().newWindow(WindowType.TAB);
        // Colours are not shown, so the mark is not pushed out by what follows it.
        print("loud", "yes \"$(printf \"\\033[0m%.0s\" $(seq 1000))\" | head -n 1500; echo end");
        page.driver.switchTo().window(tab);
        page.await("#log", "(?s)^line 0\n+[0-9]+ MiB are missing here.*end$");
    }

    @Test
    void aDaemonThatHangsIsShownAsSuch() throws IOException {
        follow("waiting");
        String daemon = shell(DAEMON);
        shell("kill -STOP " + daemon);
        try {
            page.await("#offline", "The daemon hangs");
            page.screenshot("hang");
        } finally {
            shell("kill -CONT " + daemon);
        }
        page.awaitNo("#offline", "\\w");
    }
}
