package dev.ramet.itests.clients.console;

import static dev.ramet.itests.clients.console.Page.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The buttons of VMs, snapshots, pools and groups. */
class Managing {
    @RegisterExtension
    final Page page = new Page();

    @Test
    void namesLabelsLogsAndErrorsStayText() {
        shell(
                "ramet run -d --name odd --label '<img src=x>=<b>bold</b>' builtin/busybox sh -c 'echo \"<script>alert(1)</script>\"; sleep 999'");
        page.choose("odd");
        page.await("#log", "<script>alert\\(1\\)</script>");
        page.await("#facts", "<img src=x>=<b>bold</b>");
        page.submit("#run", Map.of("image", "builtin/<i>x"));
        page.await("#activity .failed", "builtin/<i>x");
        assertEquals(
                List.of(), page.driver.findElements(By.cssSelector("#facts :is(img, b), #log script, #activity i")));
    }

    @Test
    void aVmIsPausedForkedResetStoppedStartedAndRemoved() {
        shell("""
                ramet run -d --name source builtin/busybox sh -c 'trap exit TERM; echo booted; sleep 999 & wait'
                ramet snapshot create source --tag base; ramet clone base --name one; ramet exec one touch /written
                """);
        page.choose("one");
        page.press("Pause one");
        page.await("#status", "paused");
        page.press("Unpause one");
        page.press("Fork one");
        shell("ramet exec " + page.await("#activity", "(?<=Forked as )\\S+") + " ls /written");
        page.pressAndAgree("Reset one", Map.of());
        page.await("#activity", "Reset one");
        shell("ramet exec one test ! -e /written");

        page.choose("source");
        page.press("Stop source");
        page.press("Start source");
        page.await("#log", "^booted\nbooted$");
        page.press("Stop source");
        page.press("Remove source");
        page.type(Keys.ESCAPE);
        page.pressAndAgree("Remove source", Map.of());
        page.awaitNo("#vms", "source");
        assertFalse(page.text("#activity").contains("failed"), page.text("#activity"));
    }

    @Test
    void aTagThatIsGivenAgainDoesNotAdoptTheOldClones() {
        shell(
                "for vm in first second; do ramet run -d --name $vm builtin/busybox sleep 999; done; ramet snapshot create first --tag again");
        String old = page.cloneOf("again");
        page.await("#family", old);
        page.pressAndAgree("Remove the snapshot again", Map.of());
        page.awaitNo("#family", "again");
        shell("ramet snapshot create second --tag again");
        page.await("#family", "again\ntaken of second");
        page.await("#family", page.cloneOf("again"));
        assertFalse(page.text("#family").contains(old), page.text("#family"));
        page.await("#vms", old + "\nclone of an earlier again");

        page.pressAndAgree("Pool again", Map.of("count", "1", "command", "touch /warmed"));
        page.await("#pools", "again\\s1 of 1 ready");
        shell("ramet exec " + page.cloneOf("again") + " ls /warmed");
        page.pressAndAgree("Change the pool of again", Map.of("count", "2"));
        page.await("#pools", "2 of 2 ready");
        page.press("End the pool of again");
        page.awaitNo("#pools", "again");
    }

    @Test
    void aGroupIsStartedSnapshottedCopiedResetAndRemoved() throws IOException {
        String folder = shell(
                "mkdir shop; cd shop; echo 'services: {api: {image: builtin/busybox, command: sleep 999, stop_grace_period: 0s}}' > compose.yaml; pwd");
        page.submit("#up", Map.of("directory", folder));
        page.await("#groups", "shop\\sup\\s1 of 1");
        page.pressAndAgree("Snapshot the group shop", Map.of("tag", "stocked"));
        page.press("Copy stocked");
        String copy = page.await("#activity", "(?<=Copied as )\\S+");
        shell("ramet exec " + copy + "-api touch /written");
        page.press("Reset the group " + copy);
        page.screenshot("question");
        page.click("#agree");
        page.await("#activity", "Reset " + copy);
        shell("ramet exec " + copy + "-api test ! -e /written");
        page.pressAndAgree("Remove the snapshot stocked", Map.of());
        page.await("#activity", "Removed stocked");
        for (String group : List.of(copy, "shop")) {
            page.pressAndAgree("Remove the group " + group, Map.of());
            page.await("#activity", "Removed " + group);
        }
        page.awaitNo("#groups", "\\w");
        assertEquals("", shell("ramet group ls -q"));
    }
}
