package dev.ramet.http.internal.server;

import dev.ramet.support.http.HttpError;
import dev.ramet.support.service.TokenSpec;

/** How many requests one limited token may make: a rate, with bursts of two seconds' worth, and a number at once. */
final class Allowance {
    private static final int BURST_SECONDS = 2;
    private static final int SPARE_REQUESTS = 64;
    private static final int REQUESTS_FOR_EACH_VM = 8;

    private final int rate;
    private final long mostAtOnce;
    private double left;
    private long countedNanos = System.nanoTime();
    private int underWay;

    Allowance(TokenSpec token) {
        rate = token.rate();
        left = (double) BURST_SECONDS * rate;
        mostAtOnce = SPARE_REQUESTS + (long) REQUESTS_FOR_EACH_VM * token.vms();
    }

    synchronized void begin() {
        long now = System.nanoTime();
        left = Math.min((double) BURST_SECONDS * rate, left + (now - countedNanos) / 1e9 * rate);
        countedNanos = now;
        if (left < 1) {
            throw HttpError.tooMany("this token may make " + rate + " requests a second");
        }
        if (underWay >= mostAtOnce) {
            throw HttpError.tooMany("this token may have " + mostAtOnce + " requests under way");
        }
        left--;
        underWay++;
    }

    synchronized void end() {
        underWay--;
    }
}
