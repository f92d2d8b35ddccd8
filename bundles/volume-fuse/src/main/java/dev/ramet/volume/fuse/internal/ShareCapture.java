package dev.ramet.volume.fuse.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.volume.ShareCapturing;
import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.SharedMappings;
import dev.ramet.support.Undo;
import dev.ramet.volume.fuse.internal.view.Capture;
import dev.ramet.volume.fuse.internal.view.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Captures shares that are being served: most while their guests run, and the rest with their servers held. */
final class ShareCapture implements ShareCapturing.Capture {
    private static final int MAX_EARLY_PASSES = 3;
    /** After a pass this short, another would leave the pause no less to do. */
    private static final Duration SHORT_PASS = Duration.ofMillis(200);

    private final Map<String, FuseShare> shares;
    private final Map<String, Backing> backings = new TreeMap<>();
    private final Capture capture;
    private final Undo resources;

    ShareCapture(Map<String, FuseShare> shares, Path target, Path home) throws IOException {
        this.shares = shares;
        try (Undo undo = new Undo()) {
            for (Map.Entry<String, FuseShare> share : shares.entrySet()) {
                try (FuseShare.Hold hold = share.getValue().hold()) {
                    Backing backing = hold.server().backing().reopen();
                    undo.add(backing);
                    backings.put(share.getKey(), backing);
                }
            }
            capture = open(backings, target, home);
            undo.add(capture);
            shares.values().forEach(share -> undo.add(share.followWrites(capture.trails())));
            for (int pass = 0; pass < MAX_EARLY_PASSES; pass++) {
                long began = System.nanoTime();
                capture.pass(sources(backings, _ -> Map.of()));
                if (System.nanoTime() - began < SHORT_PASS.toNanos()) {
                    break;
                }
            }
            resources = undo.handOver();
        }
    }

    /** For folders that no guest is using. */
    static void atOnce(Map<String, Backing> backings, Path target, Path home) throws IOException {
        try (Capture capture = open(backings, target, home)) {
            capture.pass(sources(backings, _ -> Map.of()));
            capture.finish();
        }
    }

    @Override
    public void complete(boolean orphans, Runnable atThatMoment) throws IOException {
        Map<String, FuseShare.Hold> holds = new HashMap<>();
        try {
            for (Map.Entry<String, FuseShare> share : shares.entrySet()) {
                holds.put(share.getKey(), share.getValue().hold());
            }
            Map<String, Map<String, FileHandle>> nameless = new HashMap<>();
            holds.forEach((key, hold) -> nameless.put(key, hold.server().prepareForCapture()));
            capture.pass(sources(backings, key -> orphans ? requireNonNull(nameless.get(key)) : Map.of()));
            atThatMoment.run();
        } finally {
            holds.values().forEach(FuseShare.Hold::close);
        }
    }

    @Override
    public void finish() throws IOException {
        capture.finish();
    }

    @Override
    public void close() {
        resources.close();
    }

    private static Capture open(Map<String, Backing> backings, Path target, Path home) throws IOException {
        Backing any = backings.values().iterator().next();
        Set<Long> mapped = any instanceof HostBacking ? SharedMappings.writableInodes() : Set.of();
        return new Capture(target, home, mapped, new Capture.Appearance() {
            @Override
            public Ownership of(FileHandle file, FileStatus status) {
                return any.owners().of(file, status);
            }

            @Override
            public boolean showsAttribute(String name) {
                return Guard.showsAttribute(name, true);
            }
        });
    }

    private static List<Capture.Source> sources(
            Map<String, Backing> backings, Function<String, Map<String, FileHandle>> orphans) {
        return backings.entrySet().stream()
                .map(each -> new Capture.Source(
                        each.getKey(),
                        each.getValue().folder(),
                        each.getValue().singleFile(),
                        orphans.apply(each.getKey())))
                .toList();
    }
}
