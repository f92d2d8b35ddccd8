package dev.ramet.itests.clients.console;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Bash;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The console in Chromium. After each test it checks that no script has failed, and that nothing came from elsewhere. */
final class Page implements AfterEachCallback {
    final ChromeDriver driver = new ChromeDriver(
            new ChromeDriverService.Builder()
                    .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                    .build(),
            new ChromeOptions()
                    .setBinary("/usr/bin/chromium")
                    .addArguments(
                            "--headless",
                            "--disable-gpu",
                            "--disable-background-networking",
                            "--disable-component-update")
                    .addArguments(Checkout.isRoot() ? List.of("--no-sandbox") : List.of()));

    Page() {
        resize(1360, 740);
        driver.get(System.getenv("CONSOLE_URL"));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        try {
            if (context.getExecutionException().isPresent()) {
                screenshot("failed-" + context.getRequiredTestMethod().getName());
            }
            assertEquals(
                    List.of(),
                    driver.executeScript(
                            "return performance.getEntriesByType('resource').map(one => one.name).filter(name => !name.startsWith(location.origin))"));
            // Chromium also logs each request that is refused or breaks.
            assertEquals(
                    List.of(),
                    driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                            .map(LogEntry::getMessage)
                            .filter(message -> !message.matches(".*/v1/.*(Failed to load resource|failed: ).*"))
                            .toList());
        } finally {
            driver.quit();
        }
    }

    /** Runs a script beside the page, with the same daemon. */
    static String shell(String script) {
        return Result.of(new ProcessBuilder(Bash.command(script))).text();
    }

    /** Unlike a window's size, this is the page's own, and may be as small as a phone's. */
    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void screenshot(String name) throws IOException {
        Path folder = Files.createDirectories(Checkout.WORK.resolve("console"));
        Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    String text(String selector) {
        return find(selector).getText().replace('\u00a0', ' ');
    }

    void click(String selector) {
        use(By.cssSelector(selector), WebElement::click);
    }

    /** Presses the button that a screen reader would call so. */
    void press(String label) {
        click(button(label));
    }

    static String button(String label) {
        return "button[aria-label='" + label + "']";
    }

    /** Presses a button that asks a question, fills in its fields and agrees. */
    void pressAndAgree(String label, Map<String, String> fields) {
        press(label);
        fill("#question", fields);
        click("#agree");
    }

    void choose(String vm) {
        use(By.xpath("//*[@id='vms']//a[.='" + vm + "']"), WebElement::click);
        await("#title", "^" + vm + "$");
    }

    void fill(String form, Map<String, String> fields) {
        fields.forEach((name, text) -> use(
                By.cssSelector(form + " [name=" + name + "]"),
                field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text)));
    }

    void submit(String form, Map<String, String> fields) {
        fill(form, fields);
        click(form + " button");
    }

    /** Types into whatever has the focus. */
    void type(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Clones a snapshot, and returns the clone's name. */
    String cloneOf(String snapshot) {
        String before = shell("ramet ls");
        press("Clone " + snapshot);
        return eventually(() -> Pattern.compile("(?<=Cloned as )\\S+")
                .matcher(text("#activity"))
                .results()
                .map(found -> found.group())
                .filter(name -> !before.contains(name))
                .findFirst()
                .orElseThrow(() -> new WebDriverException("no new clone in " + text("#activity"))));
    }

    /** Waits until the element's text holds the expression, and returns the match. */
    String await(String selector, String expression) {
        return eventually(() -> {
            String text = text(selector);
            return Pattern.compile(expression)
                    .matcher(text)
                    .results()
                    .findFirst()
                    .orElseThrow(() -> new WebDriverException("no " + expression + " in " + text))
                    .group();
        });
    }

    void awaitNo(String selector, String expression) {
        await(selector, "(?s)\\A(?!.*(" + expression + "))");
    }

    /** Waits until a JavaScript expression is true. */
    void awaitThat(String expression) {
        eventually(() -> {
            if (!Boolean.TRUE.equals(driver.executeScript("return " + expression))) {
                throw new WebDriverException("never true: " + expression);
            }
            return true;
        });
    }

    private void use(By place, Consumer<WebElement> action) {
        eventually(() -> {
            action.accept(driver.findElement(place));
            return true;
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
