package dev.ramet.api.vm;

import org.osgi.annotation.versioning.ProviderType;

/**
 * One of any number who listen to a workload, and may type to it. The workload waits for one that falls behind, and
 * runs on when it is closed.
 */
@ProviderType
public interface Follower extends OutputReader {
    /** Waits for the workload to start and to take the bytes. They are dropped if it has ended, or has no input. */
    void send(byte[] bytes);

    /** Ends the workload's input, for every follower. */
    void closeInput();

    /** Waits for the workload to start, and then has its input end if this daemon does, as this follower will. */
    void closeInputWithDaemon();
}
