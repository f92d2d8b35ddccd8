package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.GpuSpec;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The devices that the settings list, and what keeps Ramet from taking each. */
record Inventory(NavigableSet<PciFunction> listed) {
    static final String LIST_IT = "list it in devices under [device.vfio] in config.toml";

    static Inventory of(VfioSettings settings) {
        return new Inventory(Stream.of(settings.devices())
                .filter(address -> !address.isBlank())
                .map(GpuSpec::address)
                .map(PciFunction::new)
                .collect(Collectors.toCollection(TreeSet::new)));
    }

    /** Those that a guest can be given: of each card, its first listed function. The others only go with it. */
    List<PciFunction> leasable() {
        return listed.stream()
                .filter(function ->
                        function.has("iommu_group") && headOf(function).equals(function))
                .toList();
    }

    /** And the GPUs that the host has beside them. */
    List<PciFunction> shown() {
        Stream<PciFunction> found = PciFunction.in(PciFunction.BUS.resolve("devices")).stream()
                .filter(function -> function.has("iommu_group") && function.isGpu() && !listed.contains(function));
        return Stream.concat(leasable().stream(), found).sorted().toList();
    }

    List<PciFunction> leasableWith(PciFunction device) {
        return leasable().stream()
                .filter(other -> other.group() == device.group())
                .toList();
    }

    PciFunction require(String address) {
        PciFunction device = new PciFunction(address);
        device.group();
        if (!listed.contains(device)) {
            throw RametException.invalid("Ramet may not take " + address + "; " + LIST_IT);
        }
        if (!headOf(device).equals(device)) {
            throw RametException.invalid(address + " is a part of the card " + headOf(device) + "; ask for that");
        }
        return device;
    }

    Optional<String> obstacleTo(PciFunction device) {
        if (!listed.contains(device)) {
            return Optional.of("Ramet may not take it; " + LIST_IT);
        }
        for (PciFunction member : device.groupMembers()) {
            Optional<String> use = HostUse.of(member);
            if (use.isPresent()) {
                return Optional.of("the host is using %s: %s"
                        .formatted(member.equals(device) ? "it" : member + ", of the same IOMMU group", use.get()));
            }
            if (!listed.contains(member) && member.driver().isPresent() && !member.isOnVfio()) {
                return Optional.of("%s, of the same IOMMU group, has the host's driver %s; %s"
                        .formatted(member, member.driver().get(), LIST_IT));
            }
        }
        return Optional.empty();
    }

    private PciFunction headOf(PciFunction function) {
        return listed.stream()
                .filter(other -> other.has("iommu_group") && other.sharesCardWith(function))
                .findFirst()
                .orElse(function);
    }
}
