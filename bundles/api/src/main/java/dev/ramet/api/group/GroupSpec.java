package dev.ramet.api.group;

import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.VmSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The VMs and networks of a group.
 *
 * @param directory what the images' relative paths start from
 * @param volumes the named volumes that are the group's own
 */
public record GroupSpec(
        String name, Path directory, List<Service> services, List<Network> networks, List<String> volumes) {
    public static final int MAX_SERVICES = 32;

    public GroupSpec {
        services = List.copyOf(services);
        networks = List.copyOf(networks);
        volumes = List.copyOf(volumes);
    }

    /**
     * One VM, which will be named {@code GROUP-SERVICE}.
     *
     * @param vm whose networks are given by their names within the group
     * @param dependsOn what each of these other services must have reached before it starts
     * @param restartsWith it is started again when one of these services is replaced
     */
    public record Service(
            String name, VmSpec vm, Map<String, Condition> dependsOn, List<String> restartsWith, Duration stopGrace) {
        public Service {
            dependsOn = Map.copyOf(dependsOn);
            restartsWith = List.copyOf(restartsWith);
        }
    }

    /** How far a service has come. */
    public enum Condition {
        STARTED,
        HEALTHY,
        COMPLETED
    }

    /** A network of the group's own. What is null is chosen. */
    public record Network(
            String name, @Nullable Subnet subnet, @Nullable Subnet gateway, boolean internal) {}

    /** The same with each service's VM changed. */
    public GroupSpec map(Function<Service, VmSpec> change) {
        return new GroupSpec(
                name,
                directory,
                services.stream()
                        .map(service -> new Service(
                                service.name,
                                change.apply(service),
                                service.dependsOn,
                                service.restartsWith,
                                service.stopGrace))
                        .toList(),
                networks,
                volumes);
    }
}
