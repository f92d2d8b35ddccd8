package dev.ramet.commands.internal;

import dev.ramet.api.Progress;
import dev.ramet.api.client.Client;
import dev.ramet.commands.internal.verb.Rendering;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Progress on the client's standard error: a bar on a terminal, and elsewhere one line for each task. */
final class ClientProgress implements Progress {
    private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();
    private static final int BAR_WIDTH = 20;
    private static final int MAX_TASK_LENGTH = 40;
    private static final String CLEAR_LINE = "\r\033[K";

    private final Client client;
    private final Set<String> announced = new HashSet<>();
    private long drawnAt;
    private boolean barShown;

    ClientProgress(Client client) {
        this.client = client;
    }

    @Override
    public synchronized void notice(String line) {
        clear();
        client.notify(line + "\n");
    }

    @Override
    public synchronized void advance(String task, long doneBytes, long totalBytes) {
        if (!client.isTerminal(2)) {
            if (announced.add(task)) {
                notice(task + " (" + Rendering.size(totalBytes) + ")");
            }
        } else if (doneBytes >= totalBytes) {
            clear();
        } else if (!barShown || System.nanoTime() - drawnAt > REDRAW_NANOS) {
            int filled = Math.clamp(BAR_WIDTH * doneBytes / totalBytes, 0, BAR_WIDTH);
            client.notify("%s%s [%s%s] %s"
                    .formatted(
                            CLEAR_LINE,
                            task.substring(0, Math.min(task.length(), MAX_TASK_LENGTH)),
                            "#".repeat(filled),
                            " ".repeat(BAR_WIDTH - filled),
                            Rendering.size(doneBytes)));
            drawnAt = System.nanoTime();
            barShown = true;
        }
    }

    synchronized void clear() {
        if (barShown) {
            barShown = false;
            client.notify(CLEAR_LINE);
        }
    }
}
