package dev.ramet.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.memory.MemoryRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a process's mappings from {@code /proc}. */
public final class ProcessMaps {
    private static final int HUGE_PAGE_BYTES = 2 << 20;
    private static final Pattern MAPPING =
            Pattern.compile("([0-9a-f]+)-([0-9a-f]+) (\\S+) ([0-9a-f]+) \\S+ ([0-9]+) *(.*)");

    private ProcessMaps() {}

    /** Its private, writable mappings of this file, in the order of their offsets. */
    public static List<MemoryRegion> ofFile(long pid, Path file) throws IOException {
        // Device numbers differ between stat and here on btrfs and overlays. The caller checks that the regions add up.
        String inode = Files.getAttribute(file, "unix:ino").toString();

        return mappings(pid, "maps").stream()
                .map(MAPPING::matcher)
                .filter(line -> line.matches()
                        && line.group(3).equals("rw-p")
                        && line.group(5).equals(inode))
                .map(ProcessMaps::region)
                .sorted(Comparator.comparingLong(MemoryRegion::offset))
                .toList();
    }

    /** Makes the kernel give the process every huge page that it has mapped, which not every VMM reserves. */
    public static void populateHugePages(long pid) throws IOException {
        try (FileChannel memory = FileChannel.open(Path.of("/proc/" + pid + "/mem"))) {
            MemoryRegion current = new MemoryRegion(0, 0, 0);
            for (String line : mappings(pid, "smaps")) {
                Matcher mapping = MAPPING.matcher(line);
                if (mapping.matches()) {
                    current = region(mapping);
                } else if (line.matches("KernelPageSize: +2048 kB")) {
                    for (long at = 0; at < current.bytes(); at += HUGE_PAGE_BYTES) {
                        SparseFiles.read(memory, current.address() + at, ByteBuffer.allocate(1));
                    }
                }
            }
        }
    }

    private static MemoryRegion region(Matcher line) {
        long start = Long.parseUnsignedLong(line.group(1), 16);
        return new MemoryRegion(
                start, Long.parseUnsignedLong(line.group(4), 16), Long.parseUnsignedLong(line.group(2), 16) - start);
    }

    private static List<String> mappings(long pid, String file) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + pid + "/" + file), ISO_8859_1);
    }
}
