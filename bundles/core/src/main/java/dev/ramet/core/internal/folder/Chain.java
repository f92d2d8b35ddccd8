package dev.ramet.core.internal.folder;

import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.LayerMerging;
import dev.ramet.api.storage.Storage;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Decides which layers of a disk to merge. They are always the upper ones, and a large layer is taken in only once those
 * above it have grown to half its size, so that no byte is copied often.
 */
public record Chain(Disk disk, Path folder) {
    /** Each layer costs a clone's start some time, so a snapshot with more has its small ones merged. */
    private static final int SHORT = 4;

    private static final long SMALL_BYTES = 32L << 20;
    private static final long TINY_BYTES = 4L << 20;

    /** A snapshot never has more, however large they are. A VM has one more. */
    private static final int LONGEST = 16;

    /** Shortens the chains of a snapshot that is not yet published, and returns its disk. */
    public static Disk shorten(Storage storage, Disk disk, Drives drives) throws IOException {
        if (!(storage instanceof LayerMerging merging)) {
            return disk;
        }
        for (Drive drive : drives.all()) {
            new Chain(drive.disk(), drives.folder()).shorten(merging);
        }
        return new Chain(disk, drives.folder()).shorten(merging);
    }

    /**
     * The lowest layer that a VM should merge into its top one, or else the top one.
     *
     * @param allowance how much larger than that rule allows a layer may be, if nothing else needs it
     */
    public int lowestForVm(long allowance) throws IOException {
        return top() > LONGEST
                ? lowest((_, above, bytes) -> bytes <= TINY_BYTES + 2 * above, LONGEST / 2)
                : lowest((index, above, bytes) -> !isShared(index) && bytes <= allowance + 2 * above, top());
    }

    public int top() {
        return disk.layers().size() - 1;
    }

    /** Whether a snapshot or another VM has it too. */
    public boolean isShared(int index) throws IOException {
        return (Integer) Files.getAttribute(file(index), "unix:nlink") > 1;
    }

    public Path file(int index) {
        return folder.resolve(disk.layers().get(index).file());
    }

    /** The disk whose top is the layer with this index. */
    public Disk upTo(int index) {
        return new Disk(disk.bytes(), disk.layers().subList(0, index + 1));
    }

    /** From the top down, so that a crash leaves no gap. */
    public void deleteAbove(int index) throws IOException {
        for (int above = top(); above > index; above--) {
            Files.delete(file(above));
        }
    }

    private Disk shorten(LayerMerging storage) throws IOException {
        if (top() < SHORT) {
            return disk;
        }
        boolean tooLong = top() >= LONGEST;
        int lowest = lowest(
                (_, above, bytes) -> bytes <= TINY_BYTES + 2 * above && (tooLong || above + bytes <= SMALL_BYTES),
                tooLong ? LONGEST / 2 : top());
        if (lowest < top()) {
            storage.merge(disk, folder, lowest);
            deleteAbove(lowest);
        }
        return upTo(lowest);
    }

    private interface Rule {
        boolean takesIn(int index, long bytesAbove, long bytes) throws IOException;
    }

    /** Goes down from the top, at least as far as the given index, and then as far as the rule allows. */
    private int lowest(Rule rule, int atMost) throws IOException {
        int lowest = top();
        for (long above = SparseFiles.allocatedBytes(file(lowest)); lowest > 1; lowest--) {
            long bytes = SparseFiles.allocatedBytes(file(lowest - 1));
            if (lowest <= atMost && !rule.takesIn(lowest - 1, above, bytes)) {
                break;
            }
            above += bytes;
        }
        return lowest;
    }
}
