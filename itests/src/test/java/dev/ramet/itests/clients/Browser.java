package dev.ramet.itests.clients;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

/** The console in Chromium. It leaves a screenshot, which is also the README's. */
class Browser {
    private final ChromeDriver page = open();

    private static ChromeDriver open() {
        ChromeOptions options = new ChromeOptions()
                .setBinary("/usr/bin/chromium")
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--window-size=1400,900")
                .addArguments(Checkout.isRoot() ? List.of("--no-sandbox") : List.of());
        return new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                        .build(),
                options);
    }

    @AfterEach
    void close() {
        page.quit();
    }

    @Test
    void runsSnapshotsClonesAndStops() throws IOException, InterruptedException {
        String url = System.getenv("CONSOLE_URL");
        page.get(url);
        await("#groups", "shop up 1 of 1");
        choose("odd");
        await("#logs", "<script>alert\\(1\\)</script>");
        await("#facts", "<img src=x>=<b>bold</b>");
        assertEquals(List.of(), page.findElements(By.cssSelector("#facts img, #facts b, #logs *")));

        submit("run", Map.of("subject", "builtin/<i>x", "name", "web"), "no image source|there is no builtin/<i>x");
        submit(
                "run",
                Map.of(
                        "subject",
                        "builtin/busybox",
                        "ports",
                        "80",
                        "command",
                        "sh -c 'trap exit TERM; httpd; sleep 999 & wait'"),
                "Started web");
        choose("web");
        submit("snapshot", Map.of("name", "warm"), "Took warm");
        choose(cloneOf("warm"));
        submit("snapshot", Map.of("name", "seeded"), "Took seeded");
        cloneOf("warm");
        String grandchild = cloneOf("seeded");
        await("#family > li > ul > li > ul:not(:empty)", grandchild);
        choose("web");
        click("#stop");
        await("#vms", "web exited");

        choose(grandchild);
        click("#show-terminal");
        await("#terminal", "/ #");
        type("stty size");
        String before = await("#terminal", "[0-9]+ [0-9]+");
        page.manage().window().setSize(new Dimension(1280, 940));
        type("until [ \"$(stty size)\" != '" + before
                + "' ]; do sleep 0.1; done; seq -w 1000000000000 1000000030000; echo $((6 * 7)) lines");
        await("#terminal", "30000\\s+42 lines");
        type("clear; hostname; uname -sr; ps");
        await("#terminal", "COMMAND");
        Thread.sleep(Duration.ofSeconds(12));
        Files.write(Path.of(System.getenv("SCREENSHOT")), page.getScreenshotAs(OutputType.BYTES));
        type("exit 3");
        await("#terminal", "exited with status 3");

        assertEquals(
                List.of(),
                page.executeScript(
                        "return performance.getEntriesByType('resource').map(one => one.name).filter(name => !name.startsWith(location.origin))"));
        assertEquals(
                List.of(),
                page.manage().logs().get(LogType.BROWSER).getAll().stream()
                        .filter(entry -> !entry.getMessage().contains("/api/run"))
                        .toList());
    }

    private String cloneOf(String snapshot) {
        click("[data-action=clone][data-subject=" + snapshot + "]");
        return await("#notice", "(?<=Cloned as )" + snapshot + "\\S+");
    }

    private void choose(String vm) {
        eventually(() -> {
            page.findElement(By.xpath("//*[@id='vms']//button[.='" + vm + "']")).click();
            return true;
        });
        await("#title", vm);
    }

    private void submit(String form, Map<String, String> fields, String outcome) {
        fields.forEach((name, text) -> eventually(() -> {
            page.findElement(By.cssSelector("#" + form + " [name=" + name + "]"))
                    .sendKeys(Keys.chord(Keys.CONTROL, "a"), text);
            return true;
        }));
        click("#" + form + " button");
        await("#notice", outcome);
    }

    private void type(String line) {
        page.findElement(By.cssSelector("#terminal textarea")).sendKeys(line, Keys.ENTER);
    }

    private void click(String selector) {
        eventually(() -> {
            page.findElement(By.cssSelector(selector)).click();
            return true;
        });
    }

    /** Returns the match. */
    private String await(String selector, String expression) {
        return eventually(() -> {
            String text = page.findElement(By.cssSelector(selector)).getText().replace('\u00a0', ' ');
            return Pattern.compile(expression)
                    .matcher(text)
                    .results()
                    .findFirst()
                    .orElseThrow(() -> new WebDriverException("no " + expression + " in " + text))
                    .group();
        });
    }

    private static <T> T eventually(Supplier<T> step) {
        for (Instant end = Instant.now().plusSeconds(90); ; LockSupport.parkNanos(100_000_000)) {
            try {
                return step.get();
            } catch (WebDriverException e) {
                if (Instant.now().isAfter(end)) {
                    throw e;
                }
            }
        }
    }
}
