package dev.ramet.core.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.image.Image;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Share;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What is where in one exact machine.
 *
 * @param engine the hypervisor and its version
 * @param tiers how many files of images are mapped
 * @param hosts the fake world's
 */
record Blueprint(String group, String engine, int memoryMib, int tiers, List<Service> services, List<String> hosts) {
    private static final Subnet WORLD_SUBNET = Subnet.parse("198.18.0.0/30");

    /** The one address of the fake world and the DNS server, from the range that is kept for tests of networks. */
    static final GuestInterface WORLD =
            new GuestInterface(null, WORLD_SUBNET, WORLD_SUBNET.at(1), WORLD_SUBNET.at(2), false);

    /**
     * One container.
     *
     * @param vm resolved, with its host name
     * @param tiers of its image, bottom first
     * @param disks those that it alone has, beginning with the one under its root
     */
    record Service(
            int number,
            String name,
            VmSpec vm,
            List<GuestInterface> interfaces,
            List<Integer> tiers,
            List<Disk> disks,
            List<Placement> mounts) {
        String folder() {
            return folderOf(number);
        }

        static String folderOf(int number) {
            return "/services/" + number;
        }

        String cgroup() {
            return "/sys/fs/cgroup/service-" + number + "/";
        }

        Wiring wiring() {
            return wiringOf(interfaces);
        }

        Optional<Subnet> addressOn(GuestInterface another) {
            return interfaces.stream()
                    .filter(own -> own.subnet().equals(another.subnet()))
                    .map(GuestInterface::address)
                    .findFirst();
        }
    }

    /** The bytes are those of its file system. */
    record Disk(int number, long bytes) {
        String name() {
            return "dm-" + number;
        }

        String device() {
            return "/dev/" + name();
        }
    }

    record Placement(MountSpec mount, Share.InGuest how) {}

    Blueprint {
        Stream.of(group, engine, services, hosts).forEach(Objects::requireNonNull);
        if (memoryMib < Lockstepping.MIN_MEMORY_MIB || tiers < 1 || tiers > GroupSpec.MAX_SERVICES * Image.MAX_TIERS) {
            throw RametException.invalid(
                    "an exact machine has at least " + Lockstepping.MIN_MEMORY_MIB + " MiB, and an image");
        }
    }

    static Wiring wiringOf(List<GuestInterface> interfaces) {
        return Wiring.unrouted(interfaces, false, "nameserver " + WORLD.address());
    }

    static String tierFile(int tier) {
        return "tier-" + tier;
    }

    List<String> tierFiles() {
        return IntStream.range(0, tiers).mapToObj(Blueprint::tierFile).toList();
    }

    Service service(String name) {
        return services.stream()
                .filter(service -> service.name().equals(name))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("the system has no service " + name));
    }

    Optional<Service> serviceAt(Subnet address) {
        return services.stream()
                .filter(service -> service.interfaces().stream()
                        .anyMatch(own -> own.address().equals(address)))
                .findFirst();
    }

    MachineSpec machineIn(Path folder) {
        return MachineSpec.plain(
                folder, Accelerator.EMULATED, 1, memoryMib, "", new dev.ramet.api.storage.Disk(0, List.of()));
    }
}
