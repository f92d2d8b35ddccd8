package dev.ramet.core.internal.scrub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The saved memory of an x86-64 Linux guest, by its kernel's own addresses, symbols and types. */
final class KernelMemory {
    static final int PAGE = 4096;

    private static final long KERNEL_MAP = 0xFFFF_FFFF_8000_0000L;
    private static final long HIGH_MEMORY = 1L << 32;
    private static final long ENTRY_ADDRESS = 0x000F_FFFF_FFFF_F000L;
    private static final long ENTRY_PRESENT = 1;
    private static final long ENTRY_HUGE = 0x80;
    private static final int NOTE_HEAD_BYTES = 24;
    private static final int MAX_CPUS = 1024;
    private static final int CACHED_PAGES = 4096;

    /** A sound kernel needs a few reads for each of its pages and free objects. A list that loops needs more. */
    private static final int READS_PER_PAGE = 1024;

    final KernelReport report;
    final KernelTypes types;

    /** What is added to the address of a per-processor variable, for each processor. */
    final List<Long> cpuOffsets = new ArrayList<>();

    private final ImageFile image;
    private final long lowBytes;
    private final Map<String, String> vmcoreinfo = new HashMap<>();
    private final Map<Long, ByteBuffer> cache = new HashMap<>();
    private final long pageTable;
    private final int topShift;
    private final long directMap;
    private final long pageArray;
    private final int pageStructBytes;
    private long readsLeft;

    KernelMemory(ImageFile image, KernelReport report) throws IOException {
        this.image = image;
        this.report = report;
        readsLeft = image.size / PAGE * READS_PER_PAGE;
        // Every hypervisor saves the memory above 4 GiB right after that below the hole for devices.
        long end = report.memory().stream()
                .mapToLong(KernelReport.Range::end)
                .max()
                .orElse(0);
        lowBytes = image.size - Math.max(0, end - HIGH_MEMORY);

        String note = new String(
                image.read(inFile(report.vmcoreinfo()) + NOTE_HEAD_BYTES, PAGE).array(), ISO_8859_1);
        note.lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> vmcoreinfo.put(pair[0], pair[1]));
        long table = Long.parseUnsignedLong(vmcoreinfo.getOrDefault("SYMBOL(init_top_pgt)", ""), 16);
        pageTable = table - KERNEL_MAP + number("phys_base").orElse(0L);
        topShift = number("pgtable_l5_enabled").orElse(0L) == 0 ? 39 : 48;

        long btf = report.symbol("__start_BTF");
        types = new KernelTypes(read(btf, Math.clamp(report.symbol("__stop_BTF") - btf, 0, KernelTypes.MAX_BYTES)));
        directMap = word(report.symbol("page_offset_base"));
        pageArray = word(report.symbol("vmemmap_base"));
        pageStructBytes = types.size("page");
        for (int cpu = 0; cpu < Math.min(integer(report.symbol("nr_cpu_ids")), MAX_CPUS); cpu++) {
            cpuOffsets.add(word(report.symbol("__per_cpu_offset") + (long) cpu * Long.BYTES));
        }
    }

    /** One of the constants that the kernel publishes for the readers of crash dumps. */
    Optional<Long> number(String name) {
        return Optional.ofNullable(vmcoreinfo.get("NUMBER(" + name + ")")).map(Long::parseLong);
    }

    /** The {@code struct page} that describes the page at a physical address. */
    long pageAt(long physical) throws IOException {
        inFile(physical);
        return pageArray + physical / PAGE * pageStructBytes;
    }

    /** The address of the page that a {@code struct page} describes. */
    long contentOf(long page) {
        return directMap + (page - pageArray) / pageStructBytes * PAGE;
    }

    long word(long address) throws IOException {
        return pageWith(address).getLong((int) (address & (PAGE - 1)));
    }

    int integer(long address) throws IOException {
        return pageWith(address).getInt((int) (address & (PAGE - 1)));
    }

    long word(long address, String struct, String member) throws IOException {
        return word(address + types.offset(struct, member));
    }

    int integer(long address, String struct, String member) throws IOException {
        return integer(address + types.offset(struct, member));
    }

    /** The structures on the list with this head, which are linked through that member. */
    List<Long> list(long head, String struct, String member) throws IOException {
        List<Long> found = new ArrayList<>();
        for (long link = word(head); link != head; link = word(link)) {
            require(found.size() < image.size / PAGE);
            found.add(link - types.offset(struct, member));
        }
        return found;
    }

    /** Whether this reader sees the zeros afterwards is left open, so they must not cover what it still has to read. */
    void zero(long address, long bytes) throws IOException {
        require(bytes >= 0 && bytes <= image.size);
        if (address >= directMap && address - directMap < HIGH_MEMORY + image.size) {
            spend(bytes / PAGE);
            image.zero(inFile(address - directMap), bytes);
            return;
        }
        for (long at = address; at < address + bytes; at = (at | (PAGE - 1)) + 1) {
            spend(1);
            image.zero(inFile(physical(at)), Math.min(address + bytes, (at | (PAGE - 1)) + 1) - at);
        }
    }

    static void require(boolean sound) throws IOException {
        if (!sound) {
            throw new IOException("its structures are not as expected");
        }
    }

    private ByteBuffer read(long address, int bytes) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        while (buffer.hasRemaining()) {
            long at = address + buffer.position();
            int start = (int) (at & (PAGE - 1));
            buffer.put(pageWith(at).slice(start, Math.min(PAGE - start, buffer.remaining())));
        }
        return buffer.clear();
    }

    private ByteBuffer pageWith(long address) throws IOException {
        spend(1);
        long start = address & -PAGE;
        ByteBuffer page = cache.get(start);
        if (page == null) {
            page = image.read(inFile(physical(start)), PAGE);
            if (cache.size() == CACHED_PAGES) {
                cache.clear();
            }
            cache.put(start, page);
        }
        return page;
    }

    private long physical(long address) throws IOException {
        long table = pageTable;
        for (int shift = topShift; ; shift -= 9) {
            long entry = image.read(inFile(table) + (address >>> shift & 511) * Long.BYTES, Long.BYTES)
                    .getLong();
            require((entry & ENTRY_PRESENT) != 0);
            table = entry & ENTRY_ADDRESS;
            if (1L << shift == PAGE || (entry & ENTRY_HUGE) != 0) {
                long within = (1L << shift) - 1;
                return (table & ~within) | (address & within);
            }
        }
    }

    private long inFile(long physical) throws IOException {
        long offset = physical < HIGH_MEMORY ? physical : physical - HIGH_MEMORY + lowBytes;
        require(offset >= 0 && offset < (physical < HIGH_MEMORY ? lowBytes : image.size));
        return offset;
    }

    private void spend(long reads) throws IOException {
        readsLeft -= reads;
        require(readsLeft > 0);
    }
}
