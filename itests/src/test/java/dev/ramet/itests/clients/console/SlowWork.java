package dev.ramet.itests.clients.console;

import static dev.ramet.itests.clients.console.Page.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.interactions.Actions;

/** Work that takes long, fails, or is asked for twice. */
class SlowWork {
    @RegisterExtension
    final Page page = new Page();

    @Test
    void aPullShowsItsProgressAndWipesNeitherTypingNorALaterError() throws IOException {
        try (StandInRegistry registry = new StandInRegistry()) {
            page.submit("#run", Map.of("image", registry.image("missing"), "name", "pulled", "command", "sleep 999"));
            page.await("#activity .failed", "/missing failed: .");
            page.press("Dismiss this error");
            page.submit("#run", Map.of("image", registry.image("damaged")));
            page.await("#activity .failed", "(?is)/damaged failed: .*digest");
            page.press("Dismiss this error");
            assertEquals("pulled", page.find("#run [name=name]").getDomProperty("value"));

            String slow = registry.image("slow");
            page.submit("#run", Map.of("image", slow));
            page.await("#activity", "Pulling .*: [1-9][0-9]* .iB of");
            page.press("Cancel Running " + slow);
            page.await("#activity", "was cancelled");
            page.awaitNo("#activity", "cancelled");

            page.click("#run button");
            page.await("#activity", "Pulling .*: [1-9][0-9]* .iB of");
            page.click("#run button");
            assertEquals(
                    1, page.driver.findElements(By.cssSelector("#activity li")).size());
            page.submit("#run", Map.of("image", "builtin/none", "name", "later"));
            page.await("#activity .failed", "builtin/none");
            page.fill("#run", Map.of("image", "typed meanwhile"));
            page.screenshot("pull");
            registry.release();
            page.await("#activity", "Started pulled");
            page.awaitNo("#activity", "Started");
            page.await("#activity .failed", "builtin/none");
            assertEquals("typed meanwhile", page.find("#run [name=image]").getDomProperty("value"));
            assertEquals("sleep 999", page.find("#run [name=command]").getDomProperty("value"));
            page.await("#vms", "pulled\n.*/slow\\S*\\srunning");
        }
    }

    @Test
    void aDoubleClickActsOnce() {
        page.fill("#run", Map.of("image", "builtin/busybox", "command", "sleep 777"));
        new Actions(page.driver).doubleClick(page.find("#run button")).perform();
        String vm = page.await("#activity", "(?<=Started )\\S+");
        page.awaitNo("#activity", "\\w");
        assertEquals("1", shell("ramet ls --json | grep -c '\"777\"'"));

        shell("ramet snapshot create " + vm + " --tag twice");
        page.cloneOf("twice");
        page.awaitNo("#activity", "\\w");
        String clone = Page.button("Clone twice");
        page.click(clone);
        page.await("#activity", "Cloned as");
        // The second click of a double click, for which the clone was too quick.
        page.driver.executeScript(
                "arguments[0].dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true}))", page.find(clone));
        page.awaitNo("#activity", "\\w");
        assertEquals("2", shell("ramet ls --json | grep -c '\"snapshot\": \"twice\"'"));
    }
}
