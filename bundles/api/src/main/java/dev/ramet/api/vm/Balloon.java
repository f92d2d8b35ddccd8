package dev.ramet.api.vm;

/** How much memory a guest has been asked to give back, and how much it has. */
public record Balloon(int targetMib, int actualMib) {}
