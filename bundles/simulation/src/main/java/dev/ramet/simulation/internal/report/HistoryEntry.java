package dev.ramet.simulation.internal.report;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.sim.Driver;

/** A line of {@code history.jsonl}. An operation has two: its invocation, and one other. */
public record HistoryEntry(
        long timeMs, String driver, JsonNode id, Driver.Type type, String operation, JsonNode value) {}
