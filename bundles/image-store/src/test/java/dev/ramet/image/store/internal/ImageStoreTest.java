package dev.ramet.image.store.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageOffer;
import dev.ramet.api.image.ImageSource;
import dev.ramet.oci.ImageName;
import dev.ramet.oci.LayoutWriter;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageStoreTest extends StoreFixture {
    /** Serves one layout under every name. */
    private final class CountingSource implements ImageSource, ImageOffer {
        final AtomicInteger fetches = new AtomicInteger();
        private final boolean local;
        private String id;
        private Path layout;

        CountingSource(boolean local, int ranking) throws IOException {
            this.local = local;
            serve("first at ranking " + ranking);
            store.addSource(this, Map.of("service.ranking", ranking));
        }

        void serve(String content) throws IOException {
            List<byte[]> layers = List.of(new TestLayer().file("a", content).bytes());
            id = Digests.of(configuration(layers));
            layout = folder.resolve(layout(configuration(layers), layers).substring("oci:".length()));
        }

        @Override
        public String name() {
            return "counting";
        }

        @Override
        public Availability availability() {
            return new Availability.Available();
        }

        @Override
        public Optional<String> claim(String reference) {
            return ImageName.parse(reference).map(ImageName::toString);
        }

        @Override
        public Optional<ImageOffer> find(String name, Caller caller) {
            return Optional.of(this);
        }

        @Override
        public boolean isLocal() {
            return local;
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public Path fetch(Path scratch, Progress progress) {
            fetches.incrementAndGet();
            return layout;
        }
    }

    @Test
    void aRemoteNameMovesOnlyWhenPulled() throws IOException {
        CountingSource source = new CountingSource(false, 0);
        Image first = store.resolve("app", caller);
        source.serve("second");
        assertEquals(first, store.resolve("app:latest", caller));

        assertEquals(source.id(), store.pull("app", caller).id());
        assertEquals(List.of(), store.get(first.id()).names());
        store.pull("app", caller);
        assertEquals(2, source.fetches.get());
    }

    @Test
    void aLocalNameFollowsItsSourceAndOutlivesIt() throws IOException {
        CountingSource source = new CountingSource(true, 0);
        store.resolve("localhost/app", caller);
        source.serve("second");
        assertEquals(source.id(), store.resolve("app", caller).id());
        store.removeSource(source);
        assertEquals(source.id(), store.resolve("localhost/app", caller).id());
    }

    @Test
    void theHighestRankingSourceServes() throws IOException {
        List<CountingSource> sources =
                List.of(new CountingSource(false, -100), new CountingSource(false, 5), new CountingSource(false, 0));
        assertEquals(sources.get(1).id(), store.resolve("app", caller).id());
    }

    @Test
    void refusesAnotherImageThanWasOffered() throws IOException {
        new CountingSource(false, 0).id = Digests.of(new byte[1]);
        assertRefused("app", "its configuration has the digest");
    }

    @Test
    void concurrentResolvesFetchOnce() throws Exception {
        CountingSource source = new CountingSource(false, 0);
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Image> image :
                    threads.invokeAll(Collections.<Callable<Image>>nCopies(8, () -> store.resolve("app", caller)))) {
                assertEquals(source.id(), image.get().id());
            }
        }
        assertEquals(1, source.fetches.get());
    }

    @Test
    void anImageGoesWithItsLastName() throws IOException {
        new CountingSource(false, 0);
        store.resolve("one", caller);
        Image image = store.resolve("two", caller);
        assertEquals(image, store.get(Digests.hex(image.id()).substring(0, 6)));

        store.remove("one");
        assertEquals(
                List.of("docker.io/library/two:latest"), store.list().getFirst().names());
        store.remove("two");
        assertThrows(RametException.class, () -> store.remove("two"));
        assertRefused(image.id(), "no stored image");
    }

    @Test
    void aPathIsReadAgainOnlyIfItChanged() throws IOException {
        layout(new TestLayer().file("a", "first"));
        layout(new TestLayer().file("a", "other"));
        shell("tar -C layout0 -czf image.tgz .");
        Image first = store.resolve("oci-archive:image.tgz", caller);

        Caller noWork = callerReporting(task -> fail("unexpected " + task));
        assertEquals(first, store.resolve("oci-archive:image.tgz", noWork));
        assertEquals(first.id(), store.resolve("oci:layout0", noWork).id());
        shell("tar -C layout1 -czf image.tgz .");
        assertEquals(Map.of("a", "other"), new Contents(store.resolve("oci-archive:image.tgz", caller)).summary);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Verifying", "Merging"})
    void anInterruptLeavesNothing(String phase) throws IOException {
        String reference = layout(new TestLayer().file("a", "a".repeat(1 << 20)));
        Thread client = Thread.currentThread();
        Caller leaving = callerReporting(task -> {
            if (task.startsWith(phase) && !Thread.currentThread().isInterrupted()) {
                client.interrupt();
                while (!Thread.currentThread().isInterrupted()) {
                    LockSupport.park();
                }
            }
        });
        assertEquals(
                "cancelled",
                assertThrows(RametException.class, () -> store.resolve(reference, leaving))
                        .getMessage());
        assertTrue(Thread.interrupted());
        assertNothingLeft();
    }

    @Test
    void noticesALayerRewrittenBetweenThePasses() throws IOException {
        String reference = layout(new TestLayer().file("a", "genuine"));
        caller = callerReporting(task -> {
            if (task.matches("Verifying .* done")) {
                shell("sed -i s/genuine/altered/ layout0/blobs/sha256/*");
            }
        });
        assertRefused(reference, "changed while it was being read");
    }

    @Test
    void aLoadThatFailsHalfWayStoresNothing() throws IOException {
        LayoutWriter layout = new LayoutWriter(folder.resolve("two"));
        List<byte[]> good = List.of(new TestLayer().file("a", "a").bytes());
        List<byte[]> bad = List.of(new TestLayer().hardLink("a", "b").bytes());
        layout.finish(List.of(layout.addImage(configuration(good), good), layout.addImage(configuration(bad), bad)));
        assertThrows(RametException.class, () -> store.load(Path.of("two"), caller));
        assertNothingLeft();
    }

    @Test
    void aRestartKeepsImagesAndClearsScratch() throws IOException {
        Image image = store.resolve(layout(new TestLayer().file("a", "a")), caller);
        Path leftover = Files.createDirectories(folder.resolve("home/images/scratch/1/2"));
        openStore();
        assertEquals(List.of(image), store.list());
        assertFalse(Files.exists(leftover));
    }

    @Test
    void aRestartRemovesOnlyAnImageThatACrashLeftWithoutItsName() throws IOException {
        List<Image> loaded = new ArrayList<>();
        for (List<String> tags : List.of(List.of("app:1"), List.<String>of(), List.<String>of())) {
            String layout = layout(new TestLayer().file("a", "image " + loaded.size()));
            loaded.addAll(store.load(Path.of(layout.substring("oci:".length())), tags, caller));
        }
        Path named = loaded.get(0).tiers().getFirst().resolveSibling("needs-name");
        Files.createFile(named);
        Files.createFile(loaded.get(1).tiers().getFirst().resolveSibling("needs-name"));
        openStore();
        assertEquals(List.of(loaded.get(2), loaded.get(0)), store.list());
        assertFalse(Files.exists(named));
    }
}
