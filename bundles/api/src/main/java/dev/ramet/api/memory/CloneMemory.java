package dev.ramet.api.memory;

import java.nio.file.Path;

/** The memory of one clone that is starting, or running, in this folder. */
public record CloneMemory(Path folder, SnapshotMemory snapshot) {
    /**
     * With {@link MemoryBacking.Served}, each connection to this socket in the folder gets the VMM's handshake and
     * userfaultfd, for as long as the VM runs. Writing a reason to it ends the VM.
     */
    public static final String HANDSHAKE_SOCKET = "pages.sock";
}
