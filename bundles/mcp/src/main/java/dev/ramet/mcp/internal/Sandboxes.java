package dev.ramet.mcp.internal;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.Mutex;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import dev.ramet.support.service.McpSessions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The sandboxes and checkpoints of one session. The model knows them by names that mean something only here, so no name of its
 * choosing ever reaches the user's other VMs or snapshots.
 */
final class Sandboxes implements AutoCloseable {
    private static final String DEFAULT = "default";

    private record Sandbox(Vm vm, String origin) {}

    private record Checkpoint(String snapshot, String source) {}

    private final Templates templates;
    private final Snapshots snapshots;
    private final McpSessions.Grant grant;

    /** Held for every change, so that the limits hold for calls that overlap. */
    private final Mutex changing = new Mutex();

    private final Map<String, Sandbox> sandboxes = new ConcurrentSkipListMap<>();
    private final Map<String, Checkpoint> checkpoints = new ConcurrentSkipListMap<>();
    private int lastNumber;

    Sandboxes(Templates templates, Snapshots snapshots, McpSessions.Grant grant) {
        this.templates = templates;
        this.snapshots = snapshots;
        this.grant = grant;
    }

    /** Whether using it would first make it. */
    boolean isYetToBeMade(@Nullable String name) {
        return orDefault(name).equals(DEFAULT) && !sandboxes.containsKey(DEFAULT);
    }

    Vm running(@Nullable String name) {
        if (isYetToBeMade(name)) {
            changing.run(() -> {
                if (isYetToBeMade(name)) {
                    create(DEFAULT, null);
                }
            });
        }
        Vm vm = find(sandboxes, "sandbox", orDefault(name)).vm();
        if (vm.info().status() == VmInfo.Status.EXITED) {
            throw RametException.conflict("the sandbox " + orDefault(name)
                    + " has stopped; use restore_checkpoint, or remove_sandbox and begin again");
        }
        return vm;
    }

    String create(@Nullable String name, @Nullable String template) {
        return changing.get(() -> {
            requireRoom(1);
            String free = freeName(sandboxes, "sandbox", name);
            String chosen = requireNonNullElse(template, grant.templates().getFirst());
            sandboxes.put(free, new Sandbox(templates.start(chosen), "template " + chosen));
            return free;
        });
    }

    List<String> fork(@Nullable String source, int count) {
        return changing.get(() -> {
            Vm vm = running(source);
            requireRoom(count);
            List<String> names = new ArrayList<>();
            for (Vm fork : snapshots.fork(vm, templates.clones(count))) {
                names.add(freeName(sandboxes, "sandbox", null));
                sandboxes.put(names.getLast(), new Sandbox(fork, "sandbox " + orDefault(source)));
            }
            return names;
        });
    }

    String checkpoint(@Nullable String source, @Nullable String name) {
        return changing.get(() -> {
            if (checkpoints.size() >= grant.checkpoints()) {
                throw RametException.exhausted(
                        "there can be at most %d checkpoints; use remove_checkpoint".formatted(grant.checkpoints()));
            }
            String free = freeName(checkpoints, "checkpoint", name);
            SnapshotInfo taken = snapshots.createForTerm(running(source), null, grant.term());
            checkpoints.put(free, new Checkpoint(taken.name(), orDefault(source)));
            return free;
        });
    }

    /** The sandbox's VM goes only once its successor runs, so a failure loses nothing. */
    String restore(String checkpoint, @Nullable String sandbox) {
        return changing.get(() -> {
            Checkpoint saved = find(checkpoints, "checkpoint", checkpoint);
            String name = requireNonNullElse(sandbox, saved.source());
            requireRoom(sandboxes.containsKey(name) ? 0 : 1);
            Vm clone = snapshots.clone(saved.snapshot(), templates.clones(1)).getFirst();
            Sandbox old = sandboxes.put(name, new Sandbox(clone, "checkpoint " + checkpoint));
            if (old != null) {
                Uninterruptible.run(() -> Templates.remove(old.vm()));
            }
            return name;
        });
    }

    void remove(String name) {
        changing.run(() -> {
            Templates.remove(find(sandboxes, "sandbox", name).vm());
            sandboxes.remove(name);
        });
    }

    void removeCheckpoint(String name) {
        changing.run(() -> {
            String snapshot = find(checkpoints, "checkpoint", name).snapshot();
            checkpoints.remove(name);
            snapshots.remove(snapshot, true);
        });
    }

    String describe() {
        List<String> lines = new ArrayList<>();
        lines.add("Sandboxes (%d of at most %d):".formatted(sandboxes.size(), grant.sandboxes()));
        sandboxes.forEach((name, sandbox) -> lines.add("  %s: %s, from %s"
                .formatted(name, sandbox.vm().info().status().name().toLowerCase(Locale.ROOT), sandbox.origin())));
        lines.add("Checkpoints (%d of at most %d):".formatted(checkpoints.size(), grant.checkpoints()));
        checkpoints.forEach((name, checkpoint) -> lines.add("  %s: of %s".formatted(name, checkpoint.source())));
        lines.add("Templates: " + String.join(", ", grant.templates()));
        return String.join("\n", lines);
    }

    /** One that cannot be removed does not keep the others. */
    @Override
    public void close() {
        try (Undo all = new Undo()) {
            checkpoints.keySet().forEach(name -> all.add(() -> removeCheckpoint(name)));
            sandboxes.keySet().forEach(name -> all.add(() -> remove(name)));
        }
    }

    private void requireRoom(int more) {
        if (sandboxes.size() + more > grant.sandboxes()) {
            throw RametException.exhausted("there can be at most %d sandboxes, and there are %d; use remove_sandbox"
                    .formatted(grant.sandboxes(), sandboxes.size()));
        }
    }

    /** A generated name is never used again, so one that the model remembers cannot come to mean another. */
    private String freeName(Map<String, ?> taken, String kind, @Nullable String wanted) {
        if (wanted != null && taken.containsKey(wanted)) {
            throw RametException.conflict(
                    "there is a %1$s %2$s already; choose another name, or use remove_%1$s".formatted(kind, wanted));
        }
        String name = wanted;
        while (name == null || taken.containsKey(name)) {
            name = kind + "-" + ++lastNumber;
        }
        return name;
    }

    private static <T> T find(Map<String, T> all, String kind, String name) {
        return Optional.ofNullable(all.get(name))
                .orElseThrow(() -> RametException.notFound("there is no %s %s; this session has %s"
                        .formatted(kind, name, all.isEmpty() ? "none" : String.join(", ", all.keySet()))));
    }

    private static String orDefault(@Nullable String name) {
        return requireNonNullElse(name, DEFAULT);
    }
}
