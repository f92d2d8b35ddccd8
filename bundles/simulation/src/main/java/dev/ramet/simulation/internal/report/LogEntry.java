package dev.ramet.simulation.internal.report;

/** A line of {@code logs.jsonl}: what a service printed. A time below zero is before the drivers began. */
public record LogEntry(long timeMs, String service, String text) {}
