package dev.ramet.api.service;

import dev.ramet.api.vm.VmInfo;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a VM, or to the network, volume or image that its kind says.
 *
 * @param detail such as the exit status, or what was refused; may be empty
 * @param subject null for egress, and in what 0.1.0 has logged
 */
public record Event(
        Instant time,
        Kind kind,
        String name,
        String id,
        String detail,
        @Nullable Subject subject) {
    /** What the VM was, for a reader that comes once it is gone. The parts are those of {@link VmInfo}. */
    public record Subject(String image, @Nullable String snapshot, Map<String, String> labels) {
        public static Subject of(VmInfo vm) {
            return new Subject(vm.image(), vm.snapshot(), vm.labels());
        }
    }

    /** What it was. Later versions may add more. */
    public enum Kind {
        CREATE,
        START,
        HEALTH,
        PAUSE,
        UNPAUSE,
        EXIT,
        REMOVE,
        EGRESS_REFUSED,
        EGRESS_ALLOWED,
        /** The detail is the earlier name. */
        RENAME,
        /** It comes just before the exit. */
        OUT_OF_MEMORY,
        UPDATE,
        /** The detail is the network. */
        CONNECT,
        DISCONNECT,
        /** What a Docker client has asked of the VM, in Docker's words, such as {@code kill}. */
        REQUEST,
        /** The name is a network's, and the detail is {@code create} or {@code destroy}. */
        NETWORK,
        /** Likewise for a volume. */
        VOLUME,
        /** The name and id are an image's, and the detail is Docker's word for what was done, such as {@code pull}. */
        IMAGE
    }
}
