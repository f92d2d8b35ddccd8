package dev.ramet.api.hypervisor;

import dev.ramet.api.guest.Guest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A hypervisor that can run an exact machine: an amd64 guest with one processor, whose clock counts its instructions, and
 * which has no device that completes on the host's time. The guest and the host take turns, through a mailbox in its memory,
 * and its clock stands still during the host's. So the same turns from the same snapshot give the same run.
 *
 * <p>The spec has no drives, and at least {@link #MIN_MEMORY_MIB}. In their place, files of its folder are mapped one after
 * another into memory that the guest sees as {@code /dev/pmem0}, each taking its {@link #span}.
 */
@ConsumerType
public interface Lockstepping {
    int MIN_MEMORY_MIB = 3072;

    /** As in {@code agent/exact/protocol.h}. */
    int MAILBOX_BYTES = 4 << 20;

    int MAX_TURN_BYTES = MAILBOX_BYTES - 8192 - Integer.BYTES;

    /** In a snapshot that is not whole, the pages that differ from the one that the machine was restored from. */
    String CHANGES_FILE = "changes";

    String DEVICES_FILE = "devices";

    /** The bytes that a mapped file of this size takes. */
    static long span(long fileBytes) {
        long alignment = 2 << 20;
        return Math.ceilDiv(fileBytes, alignment) * alignment;
    }

    /** The guest has the first turn. */
    Vmm bootInLockstep(MachineSpec spec, Guest guest, List<String> mapped);

    /** From the files of a whole snapshot in its folder, or those with a later one's in their place. The host has the turn. */
    Vmm restoreInLockstep(MachineSpec spec, List<String> mapped);

    /** Waits for a VMM that has just been started. */
    Turns turns(MachineSpec spec, long pid, boolean restored) throws IOException;

    /** One thread at a time may use it. */
    interface Turns extends Closeable {
        /** Lets the guest run until its next turn. */
        ByteBuffer receive() throws IOException;

        void send(ByteBuffer turn) throws IOException;

        /** Once in a turn of the host's, and not in the one with which the machine was restored. */
        void save(Path folder, boolean whole) throws IOException;

        /** During the host's turn: of all memory that the guest has written since it was restored. */
        String memoryDigest() throws IOException;
    }
}
