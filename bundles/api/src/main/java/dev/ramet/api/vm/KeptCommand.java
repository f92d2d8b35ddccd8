package dev.ramet.api.vm;

/**
 * One of the {@link KeptCommands}, with what it was started with.
 *
 * @param pid as the container's processes see it
 */
public record KeptCommand(int pid, ProcessSpec process, String tag) {}
