package dev.ramet.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.core.internal.link.Offsets;
import dev.ramet.support.Changes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
            if (writing == null) {
                if (!Files.exists(current)) {
                    Segment.create(current, Files.exists(older) ? endOf(older) : Offsets.START);
                }
                writing = new Segment(current, true);
                writing.seekToEnd();
                changes.announce();
            }
            return writing.offsets();
        } catch (IOException e) {
            throw RametException.cannot("open the VM's log", e);
        }
    }

    /** Waits first for an attached client that has fallen behind. */
    public synchronized void append(Output output, long segmentBytes) throws IOException {
        Offsets end = open();
        long oldest = end.total() - MAX_LEAD_BYTES;
        changes.await(() ->
                pace.orElse(Long.MAX_VALUE) > oldest && followers.stream().allMatch(reader -> reader.reached > oldest));
        if (requireNonNull(writing).position() >= segmentBytes) {
            Files.move(current, older, StandardCopyOption.ATOMIC_MOVE);
            generation++;
            closeSegment();
            open();
        }
        requireNonNull(writing).append(output);
        changes.announce();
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
                    writing != null ? writing.offsets() : Files.exists(current) ? endOf(current) : Offsets.START, true);
            reader.awaitedEnding = endings + 1;
            followers.add(reader);
            return reader;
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

    private static Offsets endOf(Path path) throws IOException {
        try (Segment segment = new Segment(path, true)) {
            segment.seekToEnd();
            return segment.offsets();
        }
    }

    /** Reads on across rotations. It keeps its file open, so it can finish after the VM is removed. */
    public final class Reader implements OutputReader {
        private final Offsets from;
        private final boolean follow;
        private boolean pacing;
        private long reached;
        private long awaitedEnding;
        private @Nullable Segment segment;
        private long segmentGeneration = Long.MIN_VALUE;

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

        @Override
        public Optional<Output> next() {
            synchronized (OutputLog.this) {
                try {
                    while (true) {
                        Optional<Output> output = segment == null ? Optional.empty() : readFrom(segment);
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
            if (openLater()) {
                return true;
            }
            if (!follow || (awaitedEnding > 0 ? endings >= awaitedEnding : writing == null)) {
                return false;
            }
            changes.awaitAny();
            return true;
        }

        private boolean openLater() throws IOException {
            boolean behind = segmentGeneration < generation - 1 && Files.exists(older);
            if (segmentGeneration == generation || !(behind || Files.exists(current))) {
                return false;
            }
            try (Segment _ = segment) {
                segment = new Segment(behind ? older : current, false);
            }
            segmentGeneration = behind ? generation - 1 : generation;
            unopened.remove(this);
            return true;
        }

        @Override
        public void close() {
            synchronized (OutputLog.this) {
                unopened.remove(this);
                followers.remove(this);
                changes.announce();
            }
            try (Segment _ = segment) {
                segment = null;
            } catch (IOException e) {
                throw RametException.cannot("close the VM's log", e);
            }
        }
    }
}
