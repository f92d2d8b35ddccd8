package dev.ramet.support;

import dev.ramet.api.RametException;
import dev.ramet.api.group.Lease;
import dev.ramet.api.vm.Term;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;

/** Begins terms, and tells when they are over. */
public final class Terms {
    /** How soon the end of a term is noticed. */
    public static final Duration POLL = Duration.ofMillis(250);

    private Terms() {}

    /** One that begins now. */
    public static Term of(Lease lease) {
        Duration time = lease.timeToLive();
        if (time != null && !time.isPositive()) {
            throw RametException.invalid("a time to live must be more than zero");
        }
        return new Term(
                time == null ? null : Instant.now().plus(time),
                lease.ownerPid(),
                lease.ownerPid() == 0
                        ? 0
                        : startOf(lease.ownerPid())
                                .orElseThrow(() -> RametException.notFound(
                                        "there is no process " + lease.ownerPid() + " to own it")));
    }

    public static boolean isOver(Term term) {
        try {
            return (term.expires() != null && Instant.now().isAfter(term.expires()))
                    || (term.ownerPid() != 0 && !startOf(term.ownerPid()).equals(OptionalLong.of(term.ownerStart())));
        } catch (RametException unknown) {
            // A daemon that is short of descriptors must not take that for the owner's end.
            return false;
        }
    }

    /** In ticks since the host's boot, which a change of the clock does not move. Empty for a zombie too. */
    private static OptionalLong startOf(long pid) {
        try {
            String status = Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
            String[] fields = status.substring(status.lastIndexOf(')') + 2).split(" ");
            return fields[0].equals("Z") ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(fields[19]));
        } catch (IOException e) {
            if (Files.exists(Path.of("/proc/" + pid))) {
                throw RametException.cannot("look at the process " + pid, e);
            }
            return OptionalLong.empty();
        }
    }
}
