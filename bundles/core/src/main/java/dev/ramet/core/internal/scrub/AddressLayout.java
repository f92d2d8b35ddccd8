package dev.ramet.core.internal.scrub;

import java.io.IOException;
import java.util.function.LongPredicate;

/**
 * Where a kernel has put things in its address space, which each architecture does in its own way.
 *
 * @param pageTable the physical address of the top table
 * @param topShift the lowest bit of an address that indexes that table
 * @param isLeaf whether an entry above the lowest level maps memory, and not a further table
 */
record AddressLayout(long pageTable, int topShift, long entryAddress, LongPredicate isLeaf) {
    private static final long AMD64_KERNEL_MAP = 0xFFFF_FFFF_8000_0000L;
    private static final int ARM64_ADDRESS_BITS = 48;

    /**
     * Where physical memory, and the array that describes its pages, begin.
     *
     * @param directMap the address of physical address 0
     * @param pageArray the address of its {@code struct page}
     */
    record Maps(long directMap, long pageArray) {}

    static AddressLayout of(Vmcoreinfo info) throws IOException {
        if (!info.isArm64()) {
            return new AddressLayout(
                    info.symbol("init_top_pgt")
                            - AMD64_KERNEL_MAP
                            + info.number("phys_base").orElse(0L),
                    info.number("pgtable_l5_enabled").orElse(0L) == 0 ? 39 : 48,
                    0x000F_FFFF_FFFF_F000L,
                    entry -> (entry & 0x80) != 0);
        }
        KernelMemory.require(info.required("VA_BITS") == ARM64_ADDRESS_BITS);
        return new AddressLayout(
                info.symbol("swapper_pg_dir") - info.required("kimage_voffset"),
                39,
                0x0000_FFFF_FFFF_F000L,
                entry -> (entry & 2) == 0);
    }

    /** The kernel must be readable as far as its own variables and types. */
    static Maps mapsOf(KernelMemory kernel, Vmcoreinfo info) throws IOException {
        if (!info.isArm64()) {
            return new Maps(
                    kernel.word(kernel.report.symbol("page_offset_base")),
                    kernel.word(kernel.report.symbol("vmemmap_base")));
        }
        // It is negative where the direct map has been moved at random.
        long firstMapped = info.required("PHYS_OFFSET");
        return new Maps(
                -(1L << ARM64_ADDRESS_BITS) - firstMapped,
                info.required("VMEMMAP_START") - firstMapped / KernelMemory.PAGE * kernel.types.size("page"));
    }
}
