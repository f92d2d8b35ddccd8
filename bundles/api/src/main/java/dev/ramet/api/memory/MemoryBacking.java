package dev.ramet.api.memory;

import java.nio.file.Path;

/** What a hypervisor maps as a clone's memory. Later releases add kinds; a hypervisor gets only those that it declares. */
public interface MemoryBacking {
    /** A file to map privately, from a read-only descriptor. */
    record PrivateFile(Path file) implements MemoryBacking {}

    /** Memory whose faults a page server handles. The VMM sends it the userfaultfd, with Firecracker's handshake. */
    interface Served extends MemoryBacking {
        /** Where the VMM sends them, relative to the VM's folder. */
        String SOCKET = "vmm/pages.sock";
    }

    /** Anonymous memory, registered for missing pages. */
    record Copied() implements Served {}

    /**
     * A private mapping of one sealed copy in shared memory, registered for missing pages and for minor faults.
     *
     * @param copy cannot be granted, but only {@linkplain Vmm#files inherited}
     */
    record SharedCopy(Path copy) implements Served {}
}
