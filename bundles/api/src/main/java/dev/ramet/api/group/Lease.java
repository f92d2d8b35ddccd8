package dev.ramet.api.group;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a group is removed unasked: after a time, or once a process has ended. The volumes that it made go with it.
 *
 * @param ownerPid zero for no process
 */
public record Lease(@Nullable Duration timeToLive, long ownerPid) {}
