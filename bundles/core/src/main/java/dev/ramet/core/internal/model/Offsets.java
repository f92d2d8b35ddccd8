package dev.ramet.core.internal.model;

import dev.ramet.api.vm.Output;

/** A position in both of a command's output streams. */
public record Offsets(long stdout, long stderr) {
    public static final Offsets START = new Offsets(0, 0);

    public long of(Output.Stream stream) {
        return stream == Output.Stream.STDOUT ? stdout : stderr;
    }

    public Offsets plus(Output.Stream stream, long bytes) {
        return stream == Output.Stream.STDOUT
                ? new Offsets(stdout + bytes, stderr)
                : new Offsets(stdout, stderr + bytes);
    }

    /** How many bytes lie between the other position and this one, in the streams where this one is further. */
    public long beyond(Offsets other) {
        return Math.max(0, stdout - other.stdout) + Math.max(0, stderr - other.stderr);
    }

    public long total() {
        return stdout + stderr;
    }
}
