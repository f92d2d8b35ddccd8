package dev.ramet.support;

import dev.ramet.api.RametException;
import dev.ramet.api.group.Lease;
import dev.ramet.api.vm.Term;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** Begins terms, and tells when they are over. */
public final class Terms {
    /** How soon the end of a term is noticed. */
    public static final Duration POLL = Duration.ofMillis(250);

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(3);
    private static final Logger LOG = System.getLogger(Terms.class.getName());

    private Terms() {}

    /**
     * Waits for the end of a term, and then removes what it was for. A removal that fails is tried again.
     *
     * @param applies false once that has gone or has another term, which ends the wait, as an interrupt does
     */
    public static void enforce(Term term, BooleanSupplier applies, Runnable removal) {
        try {
            while (applies.getAsBoolean()) {
                if (!isOver(term)) {
                    Thread.sleep(POLL);
                } else if (tryRemoval(removal, applies)) {
                    return;
                } else {
                    Thread.sleep(RETRY_PAUSE);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean tryRemoval(Runnable removal, BooleanSupplier applies) {
        try {
            removal.run();
            return true;
        } catch (RametException e) {
            if (!Thread.currentThread().isInterrupted() && applies.getAsBoolean()) {
                LOG.log(Level.WARNING, e.getMessage());
            }
            return false;
        }
    }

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
