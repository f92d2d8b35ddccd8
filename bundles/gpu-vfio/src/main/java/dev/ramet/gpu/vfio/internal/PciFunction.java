package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One function of a PCI device, as sysfs shows it just now. */
record PciFunction(String address) implements Comparable<PciFunction> {
    static final String VFIO = "vfio-pci";
    static final Path BUS = Path.of("/sys/bus/pci");

    private static final long PREFETCHABLE = 0x2000;
    private static final int BAR_COUNT = 6;

    static List<PciFunction> in(Path folder) {
        try {
            return Folders.list(folder).stream()
                    .map(entry -> new PciFunction("" + entry.getFileName()))
                    .toList();
        } catch (IOException e) {
            throw RametException.cannot("list the PCI devices", e);
        }
    }

    Path folder() {
        return BUS.resolve("devices").resolve(address);
    }

    boolean has(String attribute) {
        return Files.exists(folder().resolve(attribute));
    }

    String model() {
        return read("vendor").substring(2) + ":" + read("device").substring(2);
    }

    /** A display controller or a processing accelerator. */
    boolean isGpu() {
        return read("class").matches("0x(03|12).*");
    }

    boolean isBridge() {
        return read("class").startsWith("0x0604");
    }

    Optional<String> driver() {
        return linked("driver");
    }

    boolean isOnVfio() {
        return driver().filter(VFIO::equals).isPresent();
    }

    int group() {
        return Integer.parseInt(linked("iommu_group")
                .orElseThrow(() -> RametException.unavailable(
                        has("") ? "no IOMMU covers " + address : "this host has no PCI device " + address)));
    }

    /** It, and all that the IOMMU cannot tell from it. */
    List<PciFunction> groupMembers() {
        return in(folder().resolve("iommu_group/devices")).stream()
                .filter(member -> !member.isBridge())
                .toList();
    }

    /** Whether the two are parts of one card, such as a GPU and its sound. */
    boolean sharesCardWith(PciFunction other) {
        return address.regionMatches(0, other.address, 0, address.length() - 1) && group() == other.group();
    }

    /** The sum of its prefetchable memory ranges. */
    long windowBytes() {
        return read("resource")
                .lines()
                .limit(BAR_COUNT)
                .map(line -> Stream.of(line.split(" "))
                        .mapToLong(word -> Long.parseUnsignedLong(word.substring(2), 16))
                        .toArray())
                .filter(range -> (range[2] & PREFETCHABLE) != 0)
                .mapToLong(range -> range[1] - range[0] + 1)
                .sum();
    }

    String read(String attribute) {
        try {
            return Files.readString(folder().resolve(attribute)).strip();
        } catch (IOException e) {
            throw RametException.cannot("examine " + address, e);
        }
    }

    /** The file is relative to its folder. The kernel answers with the write's error. */
    void write(String file, String value) throws IOException {
        Files.writeString(folder().resolve(file), value, StandardOpenOption.WRITE);
    }

    @Override
    public int compareTo(PciFunction other) {
        return address.compareTo(other.address);
    }

    @Override
    public String toString() {
        return address;
    }

    private Optional<String> linked(String link) {
        try {
            return Optional.of(
                    "" + Files.readSymbolicLink(folder().resolve(link)).getFileName());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
