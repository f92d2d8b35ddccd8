package dev.ramet.pages.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.memory.MemoryRegion;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Json;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** Where a VMM has put its guest's memory. Pages are counted in the memory file, 4 KiB each whatever the VMM's size. */
final class Layout {
    private static final int PAGE = SparseFiles.PAGE_BYTES;
    private static final long HUGE_PAGE = 2 << 20;

    /** The VMM's page, in these. */
    final int unit;

    private final MemoryRegion[] regions;

    private Layout(List<MemoryRegion> regions, int unit) {
        this.regions = regions.toArray(MemoryRegion[]::new);
        this.unit = unit;
    }

    /** Reads a handshake, whose regions must cover the file once. */
    static Layout parse(String handshake, long fileBytes) throws IOException {
        JsonNode listed = Json.MAPPER.readTree(handshake);
        long pageBytes = listed.path(0).path("page_size").asLong();
        List<MemoryRegion> regions = listed.valueStream()
                .map(region -> new MemoryRegion(
                        region.path("base_host_virt_addr").asLong(),
                        region.path("offset").asLong(),
                        region.path("size").asLong()))
                .sorted(Comparator.comparingLong(MemoryRegion::offset))
                .toList();
        long covered = 0;
        boolean sound = pageBytes == PAGE || pageBytes == HUGE_PAGE;
        for (MemoryRegion region : regions) {
            sound &= sound
                    && region.offset() == covered
                    && region.address() > 0
                    && region.bytes() > 0
                    && region.bytes() <= fileBytes
                    && (region.address() | region.bytes()) % pageBytes == 0;
            covered += region.bytes();
        }
        if (!sound || covered != fileBytes) {
            throw new IOException("the VMM's handshake does not fit the snapshot's memory");
        }
        return new Layout(regions, (int) (pageBytes / PAGE));
    }

    List<MemoryRegion> regions() {
        return List.of(regions);
    }

    /** The first page of the VMM's page at this address, or -1 outside the guest's memory. */
    int pageAt(long address) {
        for (MemoryRegion region : regions) {
            if (address >= region.address() && address - region.address() < region.bytes()) {
                return (int) ((region.offset() + address - region.address()) / PAGE) & -unit;
            }
        }
        return -1;
    }

    long addressOf(int page) {
        MemoryRegion region = regionOf(page);
        return region.address() + (long) page * PAGE - region.offset();
    }

    /** The page after the last of this page's region. */
    int regionEnd(int page) {
        MemoryRegion region = regionOf(page);
        return (int) ((region.offset() + region.bytes()) / PAGE);
    }

    /** Notes a removed range of addresses, as far as it lies in the guest's memory. */
    void remove(long start, long end, RemovalJournal journal) {
        for (MemoryRegion region : regions) {
            long from = Math.max(start, region.address());
            long to = Math.min(end, region.address() + region.bytes());
            if (from < to) {
                long shift = region.offset() - region.address();
                journal.remove((int) ((from + shift) / PAGE), (int) ((to + shift) / PAGE));
            }
        }
    }

    private MemoryRegion regionOf(int page) {
        int index = 0;
        while ((long) page * PAGE >= regions[index].offset() + regions[index].bytes()) {
            index++;
        }
        return regions[index];
    }
}
