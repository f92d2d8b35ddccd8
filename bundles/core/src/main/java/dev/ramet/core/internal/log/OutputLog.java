package dev.ramet.core.internal.log;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.LogGap;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.support.Changes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The output of a VM's workload, over all its boots, in two files of bounded size: the current one and the one before. */
public final class OutputLog {
    private static final long MAX_LEAD_BYTES = 1 << 20;

    private final Path current;
    private final Path older;
    private final Changes changes = new Changes(this);
    private @Nullable Segment writing;
    private long generation;
    /** How often writing has stopped. */
    private long endings;
    /** Those that the workload waits for. */
    private final Set<Reader> followers = new HashSet<>();
    /** Readers that have no file open yet. */
    private final Set<Reader> unopened = new HashSet<>();

    /** How much of the output an attached client has read, while the workload must wait for one. */
    private OptionalLong pace = OptionalLong.empty();

    public OutputLog(Path folder) {
        current = folder.resolve("output.log");
        older = folder.resolve("output.log.1");
    }

    /** Starts writing, if it has not, and returns how much has been written so far. */
    public synchronized Offsets open() {
        try {
            return segmentToWrite().offsets();
        } catch (IOException e) {
            throw RametException.cannot("open the VM's log", e);
        }
    }

    private Segment segmentToWrite() throws IOException {
        if (writing == null) {
            if (!Files.exists(current)) {
                Segment.create(current, Files.exists(older) ? Segment.endOf(older) : Offsets.START);
            }
            writing = Segment.forAppending(current);
            changes.announce();
        }
        return writing;
    }

    /** Waits first for an attached client that has fallen behind. */
    public synchronized void append(Output output, long segmentBytes) throws IOException {
        Instant received = Instant.now();
        long oldest = segmentToWrite().offsets().total() - MAX_LEAD_BYTES;
        changes.await(() ->
                pace.orElse(Long.MAX_VALUE) > oldest && followers.stream().allMatch(reader -> reader.reached > oldest));
        if (segmentToWrite().position() >= segmentBytes) {
            rotate(segmentToWrite().offsets());
        }
        segmentToWrite().append(output, received);
        changes.announce();
    }

    /** The new file is made first, so that a full disk leaves all as it was. */
    private void rotate(Offsets end) throws IOException {
        Path next = current.resolveSibling("output.log.next");
        Segment.create(next, end);
        Files.move(current, older, StandardCopyOption.ATOMIC_MOVE);
        generation++;
        closeSegment();
        Files.move(next, current, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Stops writing, which ends the readers that follow. */
    public synchronized void close() {
        endings++;
        closeSegment();
    }

    private void closeSegment() {
        try (Segment _ = writing) {
            writing = null;
            changes.announce();
        } catch (IOException e) {
            throw RametException.cannot("close the VM's log", e);
        }
    }

    /** From now on the workload waits for the reader that {@link Reader#setsThePace}. */
    public synchronized void waitForClient() {
        pace = OptionalLong.of(0);
    }

    public synchronized void stopWaitingForClient() {
        followers.clear();
        pace = OptionalLong.empty();
        changes.announce();
    }

    public synchronized Reader read(Offsets from, boolean follow) {
        Reader reader = new Reader(from, follow);
        unopened.add(reader);
        return reader;
    }

    /** Reads what is written from now on, until writing next stops. The workload waits for it. */
    public synchronized Reader follow() {
        try {
            Reader reader = read(
                    writing != null
                            ? writing.offsets()
                            : Files.exists(current) ? Segment.endOf(current) : Offsets.START,
                    true);
            reader.awaitedEnding = endings + 1;
            return reader.holdsBack();
        } catch (IOException e) {
            throw RametException.cannot("read the VM's log", e);
        }
    }

    /** Called before its files are deleted, so that a reader that has not begun still gets them. */
    public synchronized void openReaders() throws IOException {
        for (Reader reader : List.copyOf(unopened)) {
            reader.openLater();
        }
    }

    /**
     * Reads on across rotations, and fails where they have overtaken it. It opens both files at its first use, and
     * keeps them, so one that does not follow gets all that was there, even after the VM is removed.
     */
    public final class Reader implements OutputReader {
        private final Offsets from;
        private final boolean follow;
        private final Deque<Segment> segments = new ArrayDeque<>();
        private long newestGeneration = Long.MIN_VALUE;
        private long dropped;
        private boolean pacing;
        private long reached;
        private long awaitedEnding;

        private Reader(Offsets from, boolean follow) {
            this.from = from;
            this.follow = follow;
            reached = from.total();
        }

        /** Returns false if the run that it waits for is over. */
        public boolean awaitWriting() {
            synchronized (OutputLog.this) {
                changes.await(() -> writing != null || endings >= awaitedEnding);
                return endings < awaitedEnding;
            }
        }

        public Reader setsThePace() {
            pacing = true;
            return this;
        }

        /** From now on the workload waits for this reader, so that no rotation overtakes it. */
        public Reader holdsBack() {
            synchronized (OutputLog.this) {
                followers.add(this);
                return this;
            }
        }

        @Override
        public long droppedBytes() {
            synchronized (OutputLog.this) {
                try {
                    if (unopened.contains(this)) {
                        openLater();
                    }
                    return dropped;
                } catch (IOException e) {
                    throw RametException.cannot("read the VM's log", e);
                }
            }
        }

        @Override
        public Optional<Output> next() {
            synchronized (OutputLog.this) {
                try {
                    while (true) {
                        // An attached client has asked for a place in the log, and not for whatever is kept.
                        if (pacing || awaitedEnding > 0) {
                            requireWhole();
                        }
                        Optional<Output> output = segments.isEmpty() ? Optional.empty() : readFrom(segments.element());
                        if (output.isPresent() || !advance()) {
                            return output;
                        }
                    }
                } catch (IOException e) {
                    throw RametException.cannot("read the VM's log", e);
                }
            }
        }

        private Optional<Output> readFrom(Segment open) throws IOException {
            Optional<Output> output = open.read(from);
            if (pacing && pace.isPresent() && pace.getAsLong() < open.offsets().total()) {
                pace = OptionalLong.of(open.offsets().total());
                changes.announce();
            }
            if (followers.contains(this) && reached < open.offsets().total()) {
                reached = open.offsets().total();
                changes.announce();
            }
            return output;
        }

        /** Moves to a later file, or waits for more. Returns false at the end. */
        private boolean advance() throws IOException {
            if (segments.size() > 1) {
                leaveSegment();
                return true;
            }
            if ((follow || segments.isEmpty()) && openLater()) {
                return true;
            }
            if (!follow || (awaitedEnding > 0 ? endings >= awaitedEnding : writing == null)) {
                return false;
            }
            changes.awaitAny();
            return true;
        }

        private void leaveSegment() throws IOException {
            Segment finished = segments.remove();
            long missing = segments.element().offsets().beyond(from)
                    - finished.offsets().beyond(from);
            if (missing > 0) {
                segments.addFirst(finished);
                throw new LogGap(missing);
            }
            finished.close();
        }

        /** Returns whether there was a file that it had not opened. */
        private boolean openLater() throws IOException {
            boolean openedOlder = openIfLater(older, generation - 1);
            return openIfLater(current, generation) || openedOlder;
        }

        private boolean openIfLater(Path path, long itsGeneration) throws IOException {
            if (itsGeneration <= newestGeneration || !Files.exists(path)) {
                return false;
            }
            segments.add(Segment.forReading(path));
            newestGeneration = itsGeneration;
            if (unopened.remove(this)) {
                dropped = segments.element().offsets().beyond(from);
            }
            return true;
        }

        @Override
        public void close() {
            synchronized (OutputLog.this) {
                unopened.remove(this);
                followers.remove(this);
                changes.announce();
                try {
                    while (!segments.isEmpty()) {
                        segments.remove().close();
                    }
                } catch (IOException e) {
                    throw RametException.cannot("close the VM's log", e);
                }
            }
        }
    }
}
