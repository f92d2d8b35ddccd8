package dev.ramet.e2b.internal.envd;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.FileWatch;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The calls that watch a directory: as a stream, or through a watcher whose events the client fetches. */
final class Watches implements AutoCloseable {
    private static final int MAX_WATCHERS = 64;
    private static final int MAX_HELD_EVENTS = 10_000;

    /** The events of a change may be a little behind the answer to the request that made it. */
    private static final Duration SETTLING = Duration.ofMillis(25);

    private record Watch(@Nullable String path, boolean recursive) {}

    private record WatcherId(@Nullable String watcherId) {}

    private final Map<String, Watcher> watchers = new ConcurrentHashMap<>();

    static JsonNode watchDir(ConnectCall call, Target target) throws IOException {
        try (FileWatch watch = open(call, target);
                Deadline deadline = call.deadline(watch::close);
                Closeable _ = call.keepAlive(Wire.object().set("keepalive", Wire.object()), watch::close)) {
            call.send(Wire.object().set("start", Wire.object()));
            for (Optional<FileWatch.Event> event = watch.next(); event.isPresent(); event = watch.next()) {
                call.send(Wire.object().set("filesystem", describe(event.get())));
            }
            ConnectCall.requireInTime(deadline);
        }
        return Wire.object();
    }

    JsonNode createWatcher(ConnectCall call, Target target) throws IOException {
        watchers.values().removeIf(watcher -> watcher.target.hasEnded());
        if (watchers.values().stream().filter(watcher -> watcher.isOf(target)).count() >= MAX_WATCHERS) {
            throw RametException.exhausted("a sandbox has at most " + MAX_WATCHERS + " watchers");
        }
        String id = UUID.randomUUID().toString();
        Watcher watcher = new Watcher(target, open(call, target));
        watchers.put(id, watcher);
        Thread.startVirtualThread(watcher::collect);
        return Wire.object().put("watcherId", id);
    }

    JsonNode getWatcherEvents(ConnectCall call, Target target) throws IOException {
        Watcher watcher = find(call, target).getValue();
        try {
            Thread.sleep(SETTLING);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        return Wire.object()
                .set(
                        "events",
                        Wire.array(
                                watcher.take().stream().map(Watches::describe).toList()));
    }

    JsonNode removeWatcher(ConnectCall call, Target target) throws IOException {
        Map.Entry<String, Watcher> found = find(call, target);
        watchers.remove(found.getKey());
        found.getValue().watch.close();
        return Wire.object();
    }

    @Override
    public void close() {
        watchers.values().forEach(watcher -> watcher.watch.close());
    }

    private Map.Entry<String, Watcher> find(ConnectCall call, Target target) throws IOException {
        String id = Wire.required("watcherId", call.read(WatcherId.class).watcherId());
        Watcher watcher = watchers.get(id);
        if (watcher == null || !watcher.isOf(target)) {
            throw RametException.notFound("there is no such watcher; a pause and a restart of the daemon end them");
        }
        return Map.entry(id, watcher);
    }

    private static FileWatch open(ConnectCall call, Target target) throws IOException {
        Watch asked = call.read(Watch.class);
        UserFiles user = UserFiles.of(target);
        return user.files().watch(user.resolve(asked.path()), asked.recursive());
    }

    private static ObjectNode describe(FileWatch.Event event) {
        return Wire.object().put("name", event.name()).put("type", "EVENT_TYPE_" + event.kind());
    }

    private static final class Watcher {
        private final Target target;
        private final FileWatch watch;
        private final BlockingQueue<FileWatch.Event> held = new LinkedBlockingQueue<>(MAX_HELD_EVENTS);
        private volatile @Nullable RametException failure;

        Watcher(Target target, FileWatch watch) {
            this.target = target;
            this.watch = watch;
        }

        boolean isOf(Target other) {
            return target.vm().info().id().equals(other.vm().info().id());
        }

        void collect() {
            try (watch) {
                for (Optional<FileWatch.Event> event = watch.next(); event.isPresent(); event = watch.next()) {
                    if (!held.offer(event.get())) {
                        throw RametException.exhausted(
                                "over " + MAX_HELD_EVENTS + " events were not fetched, so the watcher has ended");
                    }
                }
            } catch (RametException e) {
                failure = e;
            }
        }

        /** A failure is told once all that came before it has been taken. */
        List<FileWatch.Event> take() {
            RametException failed = failure;
            List<FileWatch.Event> events = new ArrayList<>();
            held.drainTo(events);
            if (events.isEmpty() && failed != null) {
                throw failed;
            }
            return events;
        }
    }
}
