package dev.ramet.simulation.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Happening;
import dev.ramet.api.vm.Output;
import dev.ramet.support.RawText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/** A line for each turn of a run: its time and what happened. Two runs part at their first lines that differ. */
public final class Trace {
    private static final int MAX_TURNS = 2_000_000;
    private static final int SHOWN_BYTES = 60;

    private record Line(long nanos, String text) {}

    private final List<Line> lines = new ArrayList<>();

    void add(ExactMachine.Turn turn) {
        if (lines.size() == MAX_TURNS) {
            throw RametException.exhausted(
                    "the run has taken " + MAX_TURNS + " turns, each for some output or other event");
        }
        lines.add(new Line(
                turn.nanos(),
                turn.happenings().isEmpty()
                        ? "a timer rang"
                        : turn.happenings().stream().map(Trace::describe).collect(Collectors.joining("; "))));
    }

    /** With times in milliseconds from that zero. */
    List<String> lines(long zeroNanos) {
        return lines.stream()
                .map(line -> BigDecimal.valueOf(line.nanos() - zeroNanos, 6).toPlainString() + " ms: " + line.text())
                .toList();
    }

    /** Where two runs with different digests part. */
    public static String difference(List<String> first, List<String> second) {
        int same = Arrays.mismatch(first.toArray(), second.toArray());
        if (same < 0) {
            return "all " + first.size() + " turns were alike, but the machine's memory was not at the end";
        }
        return "the runs part in turn %d: first %s, and then %s"
                .formatted(same + 1, lineAt(first, same), lineAt(second, same));
    }

    private static String lineAt(List<String> lines, int index) {
        return index < lines.size() ? "at " + lines.get(index) : "it had ended";
    }

    private static String describe(Happening happening) {
        return switch (happening) {
            case Happening.Logged(String service, Output output) -> service + " logged " + excerpt(output.bytes());
            case Happening.Started(String service) -> service + " started";
            case Happening.Exited(String service, int status) -> service + " exited with " + status;
            case Happening.Printed(int channel, Output output) ->
                "channel " + channel + " sent " + excerpt(output.bytes());
            case Happening.Ended(int channel, int status) -> "channel " + channel + " ended with " + status;
            case Happening.Connected(int channel, String service, int port) ->
                service + " opened channel " + channel + " to port " + port;
            case Happening.Refused(String service, String target) -> service + " was refused " + target;
            case Happening.Reported(String service, String json) ->
                service + " reported " + excerpt(ByteBuffer.wrap(RawText.encode(json)));
            case Happening.Covered(String service, long edge) -> service + " covered " + edge;
        };
    }

    private static String excerpt(ByteBuffer bytes) {
        String start = RawText.tame(RawText.decode(bytes.slice(0, Math.min(SHOWN_BYTES, bytes.remaining()))));
        CRC32C sum = new CRC32C();
        sum.update(bytes);
        return "\"" + start.strip().replaceAll("\\s", " ") + "\" #" + Long.toHexString(sum.getValue());
    }
}
