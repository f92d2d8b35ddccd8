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

/** The saved memory of a Linux guest, by its kernel's own addresses, symbols and types. */
final class KernelMemory {
    static final int PAGE = 4096;

    private static final long GIBIBYTE = 1L << 30;
    private static final long HIGH_MEMORY = 1L << 32;
    private static final long ENTRY_PRESENT = 1;
    private static final int NOTE_HEAD_BYTES = 24;
    /** A kernel's constants and variables follow its code, and end within this. */
    private static final int MAX_DATA_BYTES = 64 << 20;

    /** The magic number, the version and the header's length. */
    private static final byte[] BTF_START = {(byte) 0x9F, (byte) 0xEB, 1, 0, 24, 0, 0, 0};

    private static final int BTF_HEADER_BYTES = 24;
    private static final int CACHED_PAGES = 4096;

    /** A sound kernel needs a few reads for each of its pages and free objects. A list that loops needs more. */
    private static final int READS_PER_PAGE = 1024;

    final KernelReport report;
    final KernelTypes types;

    private final ImageFile image;
    /** The physical address of the file's first byte. */
    private final long base;

    /** The size of the hole for devices that ends at 4 GiB, which no hypervisor saves. */
    private final long holeBytes;

    private final Vmcoreinfo vmcoreinfo;
    private final Map<Long, ByteBuffer> cache = new HashMap<>();
    private final AddressLayout layout;
    private final long directMap;
    private final long pageArray;
    private final int pageStructBytes;
    private long readsLeft;

    KernelMemory(ImageFile image, KernelReport report) throws IOException {
        this.image = image;
        this.report = report;
        readsLeft = image.size / PAGE * READS_PER_PAGE;
        base = report.memory().stream()
                        .mapToLong(KernelReport.Range::start)
                        .min()
                        .orElse(0)
                & -GIBIBYTE;
        long end = report.memory().stream()
                .mapToLong(KernelReport.Range::end)
                .max()
                .orElse(0);
        holeBytes = Math.max(0, end - base - image.size);
        vmcoreinfo = Vmcoreinfo.parse(new String(
                image.read(inFile(report.vmcoreinfo()) + NOTE_HEAD_BYTES, PAGE).array(), ISO_8859_1));
        layout = AddressLayout.of(vmcoreinfo);
        long btf = report.namesVariables() ? report.symbol("__start_BTF") : findAfterText(BTF_START);
        // Its last section is the names, whose offset and length end the header.
        ByteBuffer header = read(btf, BTF_HEADER_BYTES);
        long btfBytes = (long) BTF_HEADER_BYTES + header.getInt(16) + header.getInt(20);
        types = new KernelTypes(read(btf, Math.clamp(btfBytes, 0, KernelTypes.MAX_BYTES)));
        AddressLayout.Maps maps = AddressLayout.mapsOf(this, vmcoreinfo);
        directMap = maps.directMap();
        pageArray = maps.pageArray();
        pageStructBytes = types.size("page");
    }

    /** The address of the first of these bytes among the kernel's constants and variables. */
    long findAfterText(byte[] wanted) throws IOException {
        long start = Math.ceilDiv(report.symbol("_etext"), PAGE) * PAGE;
        // The part that only the boot needed is no longer mapped, but the image is in one piece in physical memory.
        long offset = inFile(physical(start));
        byte[] data = image.read(offset, (int) Math.min(MAX_DATA_BYTES, image.size - offset))
                .array();
        int found = new String(data, ISO_8859_1).indexOf(new String(wanted, ISO_8859_1));
        require(found >= 0);
        return start + found;
    }

    /** One of the constants that the kernel publishes for the readers of crash dumps. */
    Optional<Long> number(String name) {
        return vmcoreinfo.number(name);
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
        if (address - directMap >= 0 && address - directMap < HIGH_MEMORY + image.size) {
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
        long table = layout.pageTable();
        for (int shift = layout.topShift(); ; shift -= 9) {
            long entry = image.read(inFile(table) + (address >>> shift & 511) * Long.BYTES, Long.BYTES)
                    .getLong();
            require((entry & ENTRY_PRESENT) != 0);
            table = entry & layout.entryAddress();
            if (1L << shift == PAGE || layout.isLeaf().test(entry)) {
                long within = (1L << shift) - 1;
                return (table & ~within) | (address & within);
            }
        }
    }

    private long inFile(long physical) throws IOException {
        long offset = physical - base - (physical < HIGH_MEMORY ? 0 : holeBytes);
        require(offset >= 0 && offset < image.size && (physical >= HIGH_MEMORY || physical < HIGH_MEMORY - holeBytes));
        return offset;
    }

    private void spend(long reads) throws IOException {
        readsLeft -= reads;
        require(readsLeft > 0);
    }
}
