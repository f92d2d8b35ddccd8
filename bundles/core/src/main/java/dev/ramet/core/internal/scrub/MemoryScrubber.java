package dev.ramet.core.internal.scrub;

import static dev.ramet.core.internal.scrub.KernelMemory.PAGE;
import static dev.ramet.core.internal.scrub.KernelMemory.require;

import dev.ramet.api.Architecture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Zeroes the free memory of a saved guest, which it finds as the readers of crash dumps do: in the kernel's own
 * bookkeeping. A kernel whose bookkeeping differs from what is expected here is refused.
 */
public final class MemoryScrubber {
    private static final int MAX_ORDER = 11;
    private static final int MAX_CPUS = 1024;

    /** A processor keeps free pages of orders 0 to 3, each on three lists, and then huge pages. */
    private static final int LISTS_PER_ORDER = 3;

    private static final int SMALL_ORDERS = 4;
    private static final int HUGE_ORDER = 9;

    /** A slab cache. A hardened kernel hides each free pointer with the key, which is otherwise zero. */
    private record Cache(int stride, int objectBytes, int pointerOffset, long pointerKey, long slabBytes) {}

    private final KernelMemory kernel;
    private final KernelTypes types;

    /** What is added to the address of a per-processor variable, for each processor. */
    private final List<Long> cpuOffsets = new ArrayList<>();

    private MemoryScrubber(KernelMemory kernel) throws IOException {
        for (int cpu = 0; cpu < Math.min(kernel.integer(kernel.report.symbol("nr_cpu_ids")), MAX_CPUS); cpu++) {
            cpuOffsets.add(kernel.word(kernel.report.symbol("__per_cpu_offset") + (long) cpu * Long.BYTES));
        }
        this.kernel = kernel;
        types = kernel.types;
    }

    public static void scrub(Path memoryFile, KernelReport report, Architecture architecture) throws IOException {
        boolean leftToKernel = report.zeroesWhatItFrees() && !report.namesVariables();
        if (leftToKernel && !(architecture == Architecture.ARM64 && report.hasTypes())) {
            return;
        }
        try (ImageFile image = new ImageFile(memoryFile)) {
            KernelMemory kernel = new KernelMemory(image, report);
            if (!leftToKernel) {
                MemoryScrubber scrubber = new MemoryScrubber(kernel);
                scrubber.scrubPages();
                scrubber.zeroProcessorsPages();
            }
            new ProcessBuffers(kernel).zeroUsedParts();
        } catch (IndexOutOfBoundsException | NumberFormatException | ArithmeticException e) {
            throw new IOException("its description of itself is damaged", e);
        }
    }

    private void scrubPages() throws IOException {
        int free = pageType("BUDDY").orElseThrow(() -> new IOException("it does not mark its free pages"));
        Optional<Integer> ballooned = pageType("OFFLINE");
        // A slab was marked by a flag up to Linux 6.9.
        Optional<Integer> slab = pageType("SLAB");
        long slabFlag = kernel.number("PG_slab").map(bit -> 1L << bit).orElse(0L);
        require(slab.isPresent() || slabFlag != 0);
        for (KernelReport.Range range : kernel.report.memory()) {
            for (long at = Math.ceilDiv(range.start(), PAGE) * PAGE; at + PAGE <= range.end(); at += PAGE) {
                long page = kernel.pageAt(at);
                int type = kernel.integer(page, "page", "page_type");
                if ((kernel.word(page, "page", "compound_head") & 1) != 0) {
                    continue;
                }
                if ((kernel.word(page, "page", "flags") & slabFlag) != 0 || slab.equals(Optional.of(type))) {
                    zeroFreeObjects(page);
                } else if (type == free) {
                    zeroFreePages(page, kernel.word(page, "page", "private"));
                } else if (ballooned.equals(Optional.of(type))) {
                    kernel.zero(kernel.contentOf(page), PAGE);
                }
            }
        }
    }

    private Optional<Integer> pageType(String name) {
        return kernel.number("PAGE_" + name + "_MAPCOUNT_VALUE").map(Long::intValue);
    }

    /** Each processor keeps recently freed pages to itself, unmarked. A guest has one NUMA node. */
    private void zeroProcessorsPages() throws IOException {
        long node = kernel.word(kernel.report.symbol("node_data"));
        for (int index = 0; index < types.length("pglist_data", "node_zones"); index++) {
            long zone = node + types.offset("pglist_data", "node_zones") + (long) index * types.size("zone");
            if (kernel.word(zone, "zone", "present_pages") == 0) {
                continue;
            }
            for (long cpu : cpuOffsets) {
                long lists =
                        kernel.word(zone, "zone", "per_cpu_pageset") + cpu + types.offset("per_cpu_pages", "lists");
                for (int list = 0; list < types.length("per_cpu_pages", "lists"); list++) {
                    int order = list / LISTS_PER_ORDER < SMALL_ORDERS ? list / LISTS_PER_ORDER : HUGE_ORDER;
                    for (long page : kernel.list(lists + (long) list * types.size("list_head"), "page", "lru")) {
                        zeroFreePages(page, order);
                    }
                }
            }
        }
    }

    private void zeroFreePages(long first, long order) throws IOException {
        require(order >= 0 && order <= MAX_ORDER);
        for (long index = 0; index < 1 << order; index++) {
            require(kernel.integer(first + index * types.size("page"), "page", "_refcount") == 0);
        }
        kernel.zero(kernel.contentOf(first), (long) PAGE << order);
    }

    /** A slab's free objects are on its own list, or on that of the processor that allocates from it. */
    private void zeroFreeObjects(long slab) throws IOException {
        long address = kernel.word(slab, "slab", "slab_cache");
        Cache cache = new Cache(
                kernel.integer(address, "kmem_cache", "size"),
                kernel.integer(address, "kmem_cache", "object_size"),
                kernel.integer(address, "kmem_cache", "offset"),
                types.has("kmem_cache", "random") ? kernel.word(address, "kmem_cache", "random") : 0,
                (long) PAGE << (kernel.integer(address, "kmem_cache", "oo") >>> 16));
        // Where the free pointer is kept out of the objects, the kernel relies on what free ones hold.
        if (cache.pointerOffset() >= cache.objectBytes() || kernel.word(address, "kmem_cache", "ctor") != 0) {
            return;
        }
        zeroFreeList(cache, slab, kernel.word(slab, "slab", "freelist"));
        for (long cpu : cpuOffsets) {
            long own = kernel.word(address, "kmem_cache", "cpu_slab") + cpu;
            if (kernel.word(own, "kmem_cache_cpu", "slab") == slab) {
                zeroFreeList(cache, slab, kernel.word(own, "kmem_cache_cpu", "freelist"));
            }
        }
    }

    private void zeroFreeList(Cache cache, long slab, long first) throws IOException {
        for (long object = first; object != 0; ) {
            long place = object - kernel.contentOf(slab);
            require(place >= 0 && place + cache.objectBytes() <= cache.slabBytes());
            long pointer = object + cache.pointerOffset();
            long next = kernel.word(pointer)
                    ^ (cache.pointerKey() == 0 ? 0 : cache.pointerKey() ^ Long.reverseBytes(pointer));
            require(next == 0 || (next - object) % cache.stride() == 0);
            kernel.zero(object, cache.pointerOffset());
            kernel.zero(pointer + Long.BYTES, cache.objectBytes() - cache.pointerOffset() - (long) Long.BYTES);
            object = next;
        }
    }
}
