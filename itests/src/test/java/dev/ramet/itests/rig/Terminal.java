package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A real terminal, kept by tmux, with a bash in it. */
public final class Terminal implements AutoCloseable {
    private static final String TMUX = "tmux -S tmux.sock -f /dev/null ";

    private final TestHost host;

    public Terminal(TestHost host) {
        this.host = host;
        host.text("rm -f tmux.sock; SHELL=/bin/sh " + TMUX
                + "new-session -d -x 100 -y 50 \"env PS1='host> ' bash --norc --noprofile\"");
        await("host>");
    }

    public Terminal type(String line) {
        return keys("-l", line).keys("Enter");
    }

    /** In tmux's notation, such as {@code C-c}. */
    public Terminal keys(String... keys) {
        host.text(TMUX + "send-keys "
                + Stream.of(keys)
                        .map(key -> "'" + key.replace("'", "'\\''") + "'")
                        .collect(Collectors.joining(" ")));
        return this;
    }

    public Terminal resize(int rows, int columns) {
        host.text(TMUX + "resize-window -y " + rows + " -x " + columns);
        return this;
    }

    public String screen() {
        return host.text(TMUX + "capture-pane -p");
    }

    /** Waits until the screen shows a match. */
    public Terminal await(String expression) {
        Pattern pattern = Pattern.compile(expression, Pattern.MULTILINE);
        long deadline =
                System.nanoTime() + Duration.ofSeconds(60L * Checkout.SCALE).toNanos();
        while (!pattern.matcher(screen()).find()) {
            assertTrue(System.nanoTime() < deadline, () -> "never saw " + expression + " in:\n" + screen());
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        return this;
    }

    @Override
    public void close() {
        host.text(TMUX + "kill-server");
    }
}
