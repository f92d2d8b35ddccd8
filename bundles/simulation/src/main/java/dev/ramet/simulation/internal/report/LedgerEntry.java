package dev.ramet.simulation.internal.report;

import java.util.Map;

/**
 * A line of {@code ledger.jsonl}: a call to the fake world, as it arrived.
 *
 * @param headers by lower-case name
 * @param status what was answered, or would have been but for the hang-up
 */
public record LedgerEntry(
        long timeMs,
        String service,
        String host,
        String method,
        String path,
        Map<String, String> headers,
        String body,
        int status,
        boolean hungUp) {}
