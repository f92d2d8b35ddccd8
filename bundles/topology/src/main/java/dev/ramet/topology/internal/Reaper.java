package dev.ramet.topology.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.support.Terms;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;

/** Removes the groups that an earlier daemon left half made, and those whose lease is over. */
final class Reaper implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Reaper.class.getName());

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

    private final Parts parts;
    private final Semaphore leases = new Semaphore(0);
    private final Set<String> abandoned;
    private final Map<String, Instant> failed = new HashMap<>();
    private final Thread thread;

    Reaper(Parts parts, Runnable first) {
        this.parts = parts;
        abandoned = parts.records().list().stream()
                .filter(group ->
                        group.status() == GroupInfo.Status.STARTING || group.status() == GroupInfo.Status.REMOVING)
                .map(GroupRecord::id)
                .collect(Collectors.toSet());
        thread = Thread.ofVirtual().name("group reaper").start(() -> run(first));
    }

    /** A group with a lease may have been added. Without one, nothing is polled. */
    void wake() {
        leases.release();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run(Runnable first) {
        try {
            first.run();
        } catch (RametException e) {
            LOG.log(Level.WARNING, e.getMessage());
        }
        try {
            while (true) {
                leases.drainPermits();
                parts.records().list().stream().filter(this::isDue).forEach(this::reap);
                if (parts.records().list().stream()
                        .anyMatch(group -> group.term().isLimited() || abandoned.contains(group.id()))) {
                    Thread.sleep(Terms.POLL);
                } else {
                    leases.acquire();
                }
            }
        } catch (InterruptedException e) {
            // Closed.
        }
    }

    /** One that is still starting is its maker's to finish or undo. */
    private boolean isDue(GroupRecord group) {
        return (abandoned.contains(group.id())
                        || (group.status() != GroupInfo.Status.STARTING && Terms.isOver(group.term())))
                && Instant.now().isAfter(failed.getOrDefault(group.id(), Instant.MIN));
    }

    private void reap(GroupRecord due) {
        try {
            parts.records()
                    .hold(
                            due.name(),
                            () -> parts.records()
                                    .find(due.name())
                                    .filter(group -> group.id().equals(due.id()))
                                    .ifPresent(group -> parts.remove(
                                            group,
                                            Duration.ZERO,
                                            group.status() == GroupInfo.Status.STARTING
                                                            || group.term().isLimited()
                                                    ? Parts.Doomed.MADE_VOLUMES
                                                    : Parts.Doomed.NO_VOLUMES)));
            failed.remove(due.id());
        } catch (RametException e) {
            LOG.log(Level.WARNING, "cannot remove the group " + due.name() + ": " + e.getMessage());
            failed.put(due.id(), Instant.now().plus(AFTER_FAILURE));
        }
    }
}
