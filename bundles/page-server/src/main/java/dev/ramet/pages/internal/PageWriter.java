package dev.ramet.pages.internal;

import dev.ramet.linux.FaultQueue;
import dev.ramet.linux.MappedFile;
import dev.ramet.linux.PageFiller;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;

/** Puts the right content into one clone's pages. It belongs to one thread, and allocates nothing for small pages. */
record PageWriter(
        PageFiller filler,
        Layout layout,
        Mode mode,
        ServedSnapshot snapshot,
        MappedFile source,
        RemovalJournal journal) {
    private static final int PAGE = SparseFiles.PAGE_BYTES;

    /** Serves the fault of one page, or at least lets its thread fault again. */
    void serveFault(int page, long flags) throws IOException {
        long address = layout.addressOf(page);
        long bytes = (long) layout.unit * PAGE;
        // A minor fault says that the shared copy has the page, and any other that it has not.
        boolean stored =
                mode == Mode.SHARED ? (flags & FaultQueue.MINOR) != 0 && !journal.isRemoved(page) : hasContent(page);
        if (settle(put(page, layout.unit, stored, true)) <= 0) {
            filler.wake(address, bytes);
        }
    }

    /**
     * Fills the pages of a range that are missing, short of a region's end.
     *
     * @param zerosToo whether to fill pages that have no content
     * @return the page that it got to, which is before the end if a removal must be read first
     */
    int fill(int first, int end, boolean zerosToo, boolean wake) throws IOException {
        int page = first;
        while (page < end) {
            boolean stored = hasContent(page);
            int runEnd = page + layout.unit;
            while (runEnd < end && hasContent(runEnd) == stored) {
                runEnd += layout.unit;
            }
            long done = stored || zerosToo ? put(page, runEnd - page, stored, wake) : 0;
            if (done == PageFiller.TRY_AGAIN) {
                return page;
            }
            // The shared copy leaves out stored pages that are zeros, and refuses to map them.
            if (done == PageFiller.PRESENT || (done < 0 && mode == Mode.SHARED)) {
                page += layout.unit;
            } else {
                page = settle(done) > 0 ? page + (int) (done / PAGE) : runEnd;
            }
        }
        return end;
    }

    /** A huge page is always copied, since there is no huge page of zeros to map, and it cannot be given back. */
    boolean hasContent(int page) {
        return layout.unit > 1 || (snapshot.data.get(page) && !journal.isRemoved(page));
    }

    private long put(int page, int count, boolean stored, boolean wake) {
        long address = layout.addressOf(page);
        long bytes = (long) count * PAGE;
        if (!stored) {
            return filler.zero(address, bytes, wake);
        }
        if (layout.unit > 1) {
            // If the source faults, the kernel takes a second huge page to copy through, and the pool may have none.
            source.load((long) page * PAGE, bytes);
        }
        return mode == Mode.SHARED
                ? filler.share(address, bytes, wake)
                : filler.copy(address, source.address() + (long) page * PAGE, bytes, wake);
    }

    private long settle(long result) throws IOException {
        if (result > 0) {
            snapshot.filledBytes.addAndGet(result);
        } else if (result < 0
                && result != PageFiller.PRESENT
                && result != PageFiller.TRY_AGAIN
                && result != PageFiller.UNWATCHED
                && result != PageFiller.GONE) {
            throw new IOException("a page could not be filled: " + PageFiller.describe(result));
        }
        return result;
    }
}
