package dev.ramet.pages.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryRegion;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.linux.FaultQueue;
import dev.ramet.linux.MappedFile;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Serves one clone on a thread of its own, until the clone ends or the server leaves. */
final class CloneSession {
    private static final Logger LOG = System.getLogger(CloneSession.class.getName());
    private static final int EAGER_THREADS = Math.min(8, Runtime.getRuntime().availableProcessors());

    private final CloneMemory clone;
    private final Mode mode;
    private final ServedSnapshot snapshot;
    private final ServeOptions options;
    private final FaultQueue queue;
    private final Thread thread;
    private final RightOfWay rightOfWay = new RightOfWay();
    private final CountDownLatch replayed = new CountDownLatch(1);
    private volatile List<MemoryRegion> regions = List.of();

    CloneSession(
            CloneMemory clone, Mode mode, ServedSnapshot snapshot, FaultQueue queue, Consumer<CloneSession> whenEnded) {
        this.clone = clone;
        this.mode = mode;
        this.snapshot = snapshot;
        this.queue = queue;
        options = snapshot.options();
        thread = Thread.ofPlatform()
                .daemon()
                .name("page server " + clone.snapshot().name())
                .unstarted(() -> {
                    try {
                        run();
                    } finally {
                        whenEnded.accept(this);
                    }
                });
    }

    void start() {
        snapshot.joined(mode);
        thread.start();
    }

    void stop() {
        queue.stop();
    }

    void awaitEnd() {
        try {
            thread.join(Timeouts.seconds(10));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void awaitReplay() {
        try {
            replayed.await();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    List<MemoryRegion> regions() {
        return regions;
    }

    private void run() {
        try (RemovalJournal journal = new RemovalJournal(clone);
                MappedFile source = new MappedFile(clone.snapshot().file(), false)) {
            BitSet ahead = journal.isComplete()
                    ? new BitSet()
                    : mode == Mode.EAGER
                            ? snapshot.data
                            : options.prefetch() ? snapshot.workingSet.pages() : new BitSet();
            if (mode != Mode.SHARED) {
                // The VMM is still starting, so the disk works meanwhile.
                snapshot.readAhead(clone.snapshot(), ahead);
            }
            Optional<String> handshake = queue.receiveHandshake();
            if (handshake.isPresent()) {
                Layout layout = Layout.parse(handshake.get(), snapshot.bytes);
                regions = layout.regions();
                serve(layout, ahead, () -> new PageWriter(queue.newFiller(), layout, mode, snapshot, source, journal));
            }
        } catch (IOException | RuntimeException | InternalError e) {
            abort(e);
        } finally {
            replayed.countDown();
            queue.close();
            snapshot.clones.decrementAndGet();
            snapshot.workingSet.save();
        }
    }

    private void serve(Layout layout, BitSet ahead, Supplier<PageWriter> writers) throws IOException {
        PageWriter writer = writers.get();
        // An earlier server may have read these, and died before it had dealt with them.
        applyRemovals(writer, RemovalJournal.MAX_EVENTS);
        if (mode != Mode.EAGER) {
            wakeAll(writer);
        }
        BitSet pages = ahead;
        // Huge pages are all taken at once, behind the faults, so that the pool cannot run out under a guest later.
        if (layout.unit > 1 && !writer.journal().isComplete()) {
            pages = new BitSet();
            pages.set(0, (int) (snapshot.bytes / SparseFiles.PAGE_BYTES));
        }
        Replay replay = new Replay(pages, layout, rightOfWay, mode);
        Thread replayer = Thread.ofVirtual().name("page replay").start(() -> replay(replay, writers));
        try {
            // An eager guest is left waiting at its first fault.
            while (mode == Mode.EAGER && !replay.wasBlocked() && !replayed.await(1, TimeUnit.MILLISECONDS)) {
                Thread.onSpinWait();
            }
            serveFaults(writer);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            replay.cancel();
            while (replayer.isAlive()) {
                LockSupport.parkNanos(100_000);
            }
        }
    }

    private void replay(Replay replay, Supplier<PageWriter> writers) {
        try {
            PageWriter writer = writers.get();
            if (replay.run(mode == Mode.EAGER ? EAGER_THREADS : options.replayThreads(), writers)
                    && (mode == Mode.EAGER || writer.layout().unit > 1)) {
                regions.forEach(region -> writer.filler().unwatch(region.address(), region.bytes()));
                wakeAll(writer);
                writer.journal().markComplete();
            }
        } catch (IOException | RuntimeException e) {
            abort(e);
        } finally {
            replayed.countDown();
        }
    }

    private void serveFaults(PageWriter writer) throws IOException {
        RemovalJournal journal = writer.journal();
        long windowEnd = System.nanoTime() + options.recordWindow().toNanos();
        boolean recording = options.prefetch() && mode != Mode.EAGER;
        while (queue.await(
                recording ? Math.clamp((windowEnd - System.nanoTime()) / 1_000_000, 1, Integer.MAX_VALUE) : -1)) {
            long began = System.nanoTime();
            if (recording && began > windowEnd) {
                recording = false;
                Thread.startVirtualThread(snapshot.workingSet::save);
            }
            rightOfWay.enterForDemand();
            try {
                int count = queue.read(journal.eventsAddress(), RemovalJournal.MAX_EVENTS);
                // A fault can be delivered ahead of the removal that came before it.
                applyRemovals(writer, count);
                for (int event = 0; event < count; event++) {
                    if (journal.kind(event) == FaultQueue.PAGE_FAULT) {
                        serveFault(writer, event, began, recording);
                    }
                }
            } finally {
                rightOfWay.leaveDemand();
            }
        }
    }

    private void serveFault(PageWriter writer, int event, long began, boolean recording) throws IOException {
        int page = writer.layout().pageAt(writer.journal().word(event, 2));
        if (page < 0) {
            throw new IOException("the VMM faulted outside its guest's memory");
        }
        writer.serveFault(page, writer.journal().word(event, 1));
        snapshot.countFault(System.nanoTime() - began);
        if (recording && !writer.journal().isRemoved(page)) {
            snapshot.workingSet.add(page);
        }
        int around = (int) (options.faultAroundBytes() / SparseFiles.PAGE_BYTES);
        if (around > writer.layout().unit && writer.hasContent(page)) {
            int first = page & -around;
            if (writer.layout().regionEnd(first) == writer.layout().regionEnd(page)) {
                writer.fill(first, Math.min(first + around, writer.layout().regionEnd(page)), false, true);
            }
        }
    }

    private static void applyRemovals(PageWriter writer, int count) {
        RemovalJournal journal = writer.journal();
        for (int event = 0; event < count; event++) {
            if (journal.kind(event) == FaultQueue.REMOVE) {
                writer.layout().remove(journal.word(event, 1), journal.word(event, 2), journal);
            }
        }
    }

    private void wakeAll(PageWriter writer) {
        regions.forEach(region -> writer.filler().wake(region.address(), region.bytes()));
    }

    /** A guest that cannot be given the right page must not run on. */
    private void abort(Throwable cause) {
        LOG.log(
                cause instanceof IOException ? Level.DEBUG : Level.ERROR,
                "a clone of " + clone.snapshot().name() + " cannot be served",
                cause);
        queue.abort(String.valueOf(cause.getMessage()));
    }
}
