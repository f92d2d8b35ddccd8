package dev.ramet.support;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import java.time.Instant;
import java.util.function.Predicate;

/**
 * A part of a VM's log, chosen as Docker chooses it: first the last lines, and of those the ones in a span of time.
 *
 * @param tail how many lines, or a negative number for all
 * @param since {@link Instant#MIN} for no limit
 * @param until {@link Instant#MAX} for no limit
 * @param timestamps whether each line is preceded by its time
 */
public record LogQuery(boolean follow, int tail, Instant since, Instant until, boolean timestamps) {
    /** Only output that is {@code counted} makes the last lines. */
    public OutputReader open(Vm vm, Predicate<Output> counted) {
        boolean needsTimes = timestamps || since.isAfter(vm.info().created()) || !until.equals(Instant.MAX);
        if (needsTimes) {
            requireTimes(vm);
        }
        boolean follows = follow && until.isAfter(Instant.now());
        OutputReader log = tail < 0 ? vm.logs(follows) : LastLines.of(vm, tail, follows, counted);
        return needsTimes ? new TimedLines(log, this) : log;
    }

    /** Output without times is the oldest. */
    private static void requireTimes(Vm vm) {
        try (OutputReader log = vm.logs(false)) {
            if (log.next().filter(oldest -> oldest.time().isEmpty()).isPresent()) {
                throw RametException.unsupported(
                        "the log of " + vm.info().name()
                                + " was begun by Ramet 0.1.0, which kept no times; ask for it without timestamps, since or until");
            }
        }
    }
}
