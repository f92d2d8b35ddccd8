package dev.ramet.itests.clients.console;

import static dev.ramet.itests.clients.console.Page.shell;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** Shells, and the keyboard. */
class Terminals {
    @RegisterExtension
    final Page page = new Page();

    private void open(String vm) {
        page.choose(vm);
        page.click("#show-terminal");
        page.await("#streams", "/ #");
    }

    @Test
    void aShellSurvivesTheLogAndAnotherVm() {
        shell(
                "for vm in here there; do ramet run -d --name $vm builtin/busybox sh -c \"echo log of $vm; sleep 999\"; done");
        open("here");
        page.type("work=unsaved", Keys.ENTER, "echo $work and half");
        page.click("#show-log");
        page.await("#streams", "^log of here$");
        open("there");
        page.type("echo ${work:-other} shell", Keys.ENTER);
        page.await("#streams", "other shell");
        page.await("#vms", "(?m)^hereshell");
        open("here");
        page.type(" typed", Keys.ENTER);
        page.await("#streams", "unsaved and half typed");

        page.type("exit 3", Keys.ENTER);
        page.await("#streams", "exited with status 3");
        page.click("#new-shell");
        page.await("#streams", "(?s)^(?!.*exited).*/ #");
        shell("ramet rm -f -t 0 here there");
        page.awaitThat("document.querySelector('.shell') === null");
    }

    @Test
    void aShellFollowsTheWindowAndTakesMoreThanAWindowEachWay() {
        shell("ramet run -d --name sized builtin/busybox sleep 999");
        open("sized");
        page.type("stty size", Keys.ENTER);
        String before = page.await("#streams", "[0-9]+ [0-9]+");
        page.resize(1200, 940);
        page.type(
                "until [ \"$(stty size)\" != '" + before
                        + "' ]; do sleep 0.1; done; seq -w 1000000000000 1000000030000; echo $((6 * 7)) lines",
                Keys.ENTER);
        page.await("#streams", "30000\\s+42 lines");

        page.type("stty -echo; echo $((6 * 7)) ready; wc -c", Keys.ENTER);
        page.await("#streams", "42 ready");
        page.driver.executeScript("""
                const clipboardData = new DataTransfer();
                clipboardData.setData("text/plain", ("x".repeat(999) + "\\n").repeat(600) + "\\x04");
                document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
                """);
        page.await("#streams", "600000");
    }

    @Test
    void theKeyboardEntersAndLeavesAndAReloadKeepsTheVm() {
        shell("ramet run -d --name keys builtin/busybox sleep 999");
        page.await("#vms", "keys");
        page.find("#vms a[href$=keys]").sendKeys(Keys.ENTER);
        page.awaitThat("document.activeElement.id === 'title'");
        // Past Snapshot, Fork, Pause, Stop and Log.
        page.type(Keys.TAB.toString().repeat(6), Keys.ENTER);
        page.await("#streams", "/ #");
        page.type("hostnam", Keys.TAB);
        page.await("#streams", "hostname");
        new Actions(page.driver)
                .keyDown(Keys.SHIFT)
                .sendKeys(Keys.TAB)
                .keyUp(Keys.SHIFT)
                .perform();
        page.awaitThat("document.activeElement.id === 'show-terminal'");

        page.driver.navigate().refresh();
        page.await("#title", "keys");
    }
}
