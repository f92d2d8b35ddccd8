package dev.ramet.api.exact;

import dev.ramet.api.group.GroupSpec;
import java.util.List;

/**
 * What an exact machine holds. Each service becomes a container with its own addresses, disks and limits.
 *
 * @param group whose images are stored, and which mounts only volumes of its own, copies of folders and single files
 * @param hosts the names of the fake world, which resolve to an address inside the machine
 * @param ports on which connections to that address are taken
 * @param memoryMib of the machine, which holds the disks too; zero for what its services' limits suggest
 * @param diskBytes of each service's disk, and of each volume
 * @param offsetsClocks whether {@link Order.OffsetClock} is to work, which makes reading a clock slower
 */
public record ExactSpec(
        GroupSpec group,
        List<String> hosts,
        List<Integer> ports,
        int memoryMib,
        long diskBytes,
        boolean offsetsClocks) {}
