package dev.ramet.http.internal.v1;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.vm.LogGap;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A workload's output. Offsets count all that it has ever written, so a client can carry on where it was cut off. */
final class LogRoute {
    private static final int MAX_TAIL_LINES = 100_000;

    private record Piece(
            Output.Stream stream, ByteBuffer data, @Nullable Instant time, long offset) {}

    private record Gap(long droppedBytes, long offset) {}

    private LogRoute() {}

    static void addTo(Routes routes) {
        routes.on("GET /vms/{vm}/logs?follow&tail&offset", call -> {
            boolean follows = call.flag("follow");
            Optional<Long> tail = call.number("tail", 0, MAX_TAIL_LINES);
            Optional<Long> offset = call.number("offset", 0, Long.MAX_VALUE);
            Vm vm = call.vm();
            long from =
                    offset.or(() -> tail.map(lines -> startOfLast(lines, vm))).orElse(0L);
            JsonLines.send(call, lines -> send(vm, from, follows, lines));
        });
    }

    private static void send(Vm vm, long from, boolean follows, JsonLines lines) {
        for (long sent = from; ; ) {
            try (OutputReader log = vm.logs(follows)) {
                long read = log.droppedBytes();
                if (read > sent) {
                    lines.add(new Gap(read - sent, read));
                    sent = read;
                }
                for (Optional<Output> piece = log.next(); piece.isPresent(); piece = log.next()) {
                    ByteBuffer bytes = piece.get().bytes();
                    read += bytes.remaining();
                    if (read > sent) {
                        bytes.position(bytes.limit() - (int) (read - sent));
                        lines.add(new Piece(
                                piece.get().stream(),
                                bytes.slice(),
                                piece.get().time().orElse(null),
                                read));
                        sent = read;
                    }
                }
                return;
            } catch (LogGap overtaken) {
                // The log has dropped what came next. A new reader says how much.
            }
        }
    }

    /** Zero if the log has no more lines than that, so that a dropped beginning is reported. */
    private static long startOfLast(long lines, Vm vm) {
        Deque<Long> starts = new ArrayDeque<>();
        try (OutputReader log = vm.logs(false)) {
            long read = log.droppedBytes();
            boolean hasMore = false;
            boolean isAtStart = true;
            for (Optional<Output> piece = log.next(); piece.isPresent(); piece = log.next()) {
                for (ByteBuffer bytes = piece.get().bytes(); bytes.hasRemaining(); read++) {
                    if (isAtStart && starts.add(read) && starts.size() > lines) {
                        starts.remove();
                        hasMore = true;
                    }
                    isAtStart = bytes.get() == '\n';
                }
            }
            return hasMore ? requireNonNullElse(starts.peek(), read) : 0;
        } catch (LogGap overtaken) {
            return 0;
        }
    }
}
