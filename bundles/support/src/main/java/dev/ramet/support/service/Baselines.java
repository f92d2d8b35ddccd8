package dev.ramet.support.service;

import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import java.nio.channels.ByteChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** What benchmarks need from beneath the API. */
@ProviderType
public interface Baselines {
    /** A VMM with nothing of Ramet's around it. Closing it ends it. */
    interface BareVm extends AutoCloseable {
        long pid();

        /** The time that it took to start, load the snapshot and carry one echo from the agent. */
        Duration untilFirstEcho();

        /** Thaws the workload, and runs {@code true} beside it. */
        Duration timeFirstExec();

        @Override
        void close();
    }

    BareVm restoreBare(String snapshot);

    /** The saved state of a machine with no drive and no network, whose agent can answer and no more. */
    interface SmallestMachine extends AutoCloseable {
        BareVm restore();

        @Override
        void close();
    }

    /** Boots one of this snapshot's size, on its engine. */
    SmallestMachine saveSmallest(String snapshot);

    /** A bare guest that has a folder at {@code /shared} by virtio-fs with {@code cache=auto}. Closing it ends it. */
    interface VirtioFsVm extends AutoCloseable {
        Attachment exec(ProcessSpec process);

        /** A stream like the guest link, with no agent at its end: the guest's {@code /dev/vport*p2}. */
        ByteChannel rawLink();

        @Override
        void close();
    }

    /** Boots the image of this snapshot, on its kind of machine. */
    VirtioFsVm bootWithVirtioFs(String snapshot, Path folder);

    /** The guest profiles that can be used without minutes of preparing. */
    List<String> preparedProfiles();

    /** Makes a system snapshot like this one but with its memory overwritten, whose clones cannot work. */
    void copyWithCorruptMemory(String snapshot, String tag);

    /** Has the host forget what it has cached of the snapshot's memory, as far as no process maps it. */
    void dropFromPageCache(String snapshot);

    /**
     * How long a stand-in for a VMM waits for the snapshot's memory: in the mode {@code lazy} for each demand fault, and in
     * {@code eager} for all of it.
     *
     * @param minimalHandler whether a few lines of C serve it, and not the page server
     */
    Duration waitForPages(String snapshot, String mode, boolean minimalHandler);

    /** Whether a diff in this home shares the extents of its base. */
    boolean hasReflinks();
}
