package dev.ramet.support;

import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.Predicate;

/** The end of a VM's log. It is read twice, so that no line is held in memory. */
public final class LastLines implements OutputReader {
    private final OutputReader log;
    private final Predicate<Output> counted;
    /** Whether the log still has all the lines that are wanted. */
    private final boolean isWhole;

    private long toSkip;
    /** With no lines wanted, an unfinished one is left out too. */
    private long bytesToSkip;

    private LastLines(OutputReader log, Predicate<Output> counted, long toSkip, long bytesToSkip, boolean isWhole) {
        this.isWhole = isWhole;
        this.log = log;
        this.counted = counted;
        this.toSkip = toSkip;
        this.bytesToSkip = bytesToSkip;
    }

    public static OutputReader of(Vm vm, int lines, boolean follow, Predicate<Output> counted) {
        while (true) {
            long ends = 0;
            long unfinished = 0;
            try (OutputReader first = vm.logs(false);
                    Undo undo = new Undo()) {
                OutputReader second = vm.logs(follow);
                undo.add(second);
                // A count is of no use unless both start at the same place, which a rotation in between would move.
                if (first.droppedBytes() != second.droppedBytes()) {
                    continue;
                }
                for (Optional<Output> output = first.next(); output.isPresent(); output = first.next()) {
                    for (ByteBuffer bytes = output.get().bytes();
                            counted.test(output.get()) && bytes.hasRemaining(); ) {
                        boolean isEnd = bytes.get() == '\n';
                        ends += isEnd ? 1 : 0;
                        unfinished = isEnd ? 0 : unfinished + 1;
                    }
                }
                long whole = lines == 0 || unfinished == 0 ? lines : lines - 1;
                undo.keep();
                return new LastLines(
                        second, counted, ends - whole, lines == 0 ? unfinished : 0, lines == 0 || ends > whole);
            }
        }
    }

    @Override
    public long droppedBytes() {
        return isWhole ? 0 : log.droppedBytes();
    }

    @Override
    public Optional<Output> next() {
        for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
            if (counted.test(output.get())) {
                ByteBuffer bytes = output.get().bytes();
                while (toSkip > 0 && bytes.hasRemaining()) {
                    toSkip -= bytes.get() == '\n' ? 1 : 0;
                }
                int skipped = (int) Math.min(bytesToSkip, bytes.remaining());
                bytesToSkip -= skipped;
                if (bytes.position(bytes.position() + skipped).hasRemaining()) {
                    return Optional.of(output.get().with(bytes));
                }
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        log.close();
    }
}
