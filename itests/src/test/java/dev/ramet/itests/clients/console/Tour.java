package dev.ramet.itests.clients.console;

import static dev.ramet.itests.clients.console.Page.shell;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

/** From an image to the clone of a clone. Its screenshot is also the README's. */
class Tour {
    @RegisterExtension
    final Page page = new Page();

    @Test
    void runsSnapshotsClonesAndStops() throws IOException, InterruptedException {
        page.submit("#run", Map.of("image", "builtin/busybox", "command", "echo 'open"));
        page.await("#activity", "a quote is not closed");
        page.submit("#run", Map.of("command", "", "environment", "ALONE"));
        page.await("#activity", "NAME=VALUE, not as \"ALONE\"");
        page.press("Dismiss this error");
        page.press("Dismiss this error");
        page.submit(
                "#run",
                Map.of(
                        "name", "web",
                        "ports", "8080:80, 53/udp",
                        "environment", "MODE=a=b GREETING=\"good \\\"day\\\"\"",
                        "command", "sh -c 'trap exit TERM; echo $MODE, $GREETING; httpd; sleep 999 & wait'"));
        page.await("#activity", "Started web");
        page.awaitThat("document.querySelector('#run [name=image]').value === ''");
        page.await("#vms", "127.0.0.1:8080 → 80/tcp\n127.0.0.1:[0-9]+ → 53/udp");
        page.choose("web");
        page.await("#log", "^a=b, good \"day\"$");

        page.pressAndAgree("Snapshot web", Map.of("tag", "warm"));
        String child = page.cloneOf("warm");
        page.choose(child);
        page.pressAndAgree("Snapshot " + child, Map.of("tag", "seeded"));
        String grandchild = page.cloneOf("seeded");
        page.await("#family > li > .snapshot", "warm\ntaken of web");
        page.await("#family > li > ul > li > .snapshot", "seeded\ntaken of " + child);
        page.await("#family > li > ul > li > ul", grandchild);
        page.pressAndAgree("Pool seeded", Map.of("count", "2"));
        page.await("#pools", "2 of 2 ready");
        shell(
                "echo 'services: {api: {image: builtin/busybox, command: sleep 999}}' > compose.yaml; ramet up --name shop");
        page.await("#groups", "shop\\sup\\s1 of 1");
        page.choose("web");
        page.press("Stop web");
        page.await("#status", "exited");

        page.choose(grandchild);
        page.click("#show-terminal");
        page.await("#streams", "/ #");
        page.type("timeout 6 sha256sum /dev/zero; clear; hostname; echo $GREETING; ps", Keys.ENTER);
        page.await("#streams", "(?s)good \"day\".*COMMAND");
        // The plots are given something to show.
        Thread.sleep(Duration.ofSeconds(15));
        page.screenshot("tour");

        page.press("End the pool of seeded");
        page.await("#activity", "Ended the pool");
        shell("rm \"$RAMET_HOME/web.token\"");
        page.await("#offline", "The token is no longer valid");
        page.await("#streams", "\\[the\\s+token");
    }
}
