package dev.ramet.itests.clients.console;

import static dev.ramet.itests.clients.console.Page.shell;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Long names in windows of any width. */
class Narrow {
    private static final String LONG = "w".repeat(60);

    @RegisterExtension
    final Page page = new Page();

    @Test
    void theDetailAndAnErrorComeIntoViewAndNothingWidensThePage() throws IOException {
        shell("""
                ramet run -d --name $0 -p 127.0.0.1:18080:80 -p 5353/udp --label $0$0=$0$0 builtin/busybox sh -c "echo $0$0$0; sleep 999"
                ramet snapshot create $0 --tag $0; ramet clone $0 -n 3; ramet pool set $0 1
                """.replace("$0", LONG));
        page.await("#pools", LONG);
        page.resize(375, 700);
        page.screenshot("narrow-lists");
        page.choose(LONG);
        awaitInView("#title");
        page.await("#log", LONG);
        page.screenshot("narrow-detail");
        page.click("#show-terminal");
        page.driver.executeScript("scrollTo(0, 0)");
        page.choose(LONG);
        awaitInView("#title");

        page.pressAndAgree("Snapshot " + LONG, Map.of("tag", "<" + LONG + ">"));
        page.await("#activity .failed", LONG);
        awaitInView("#activity .failed");
        page.screenshot("narrow-error");
        for (int width : List.of(320, 375, 700, 1100, 1360)) {
            page.resize(width, 700);
            page.screenshot("width-" + width);
            page.awaitThat(
                    "[...document.querySelectorAll('html, #lists, section, #activity, #log')].every(one => one.scrollWidth <= one.clientWidth)");
        }
    }

    private void awaitInView(String selector) {
        page.awaitThat(
                "(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector('%s').getBoundingClientRect())"
                        .formatted(selector));
    }
}
