package dev.ramet.api.group;

import dev.ramet.api.image.BuildSpec;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The VMs and networks of a group.
 *
 * @param directory what the images' relative paths start from
 * @param volumes the named volumes that are the group's own
 * @param leftAlone further services, which this start does not concern
 * @param removeOrphans whether the VMs of services that are in neither list are removed
 */
@RecordBuilder
public record GroupSpec(
        String name,
        Path directory,
        List<Service> services,
        List<Network> networks,
        List<String> volumes,
        List<String> leftAlone,
        boolean removeOrphans)
        implements GroupSpecBuilder.With {
    public static final int MAX_SERVICES = 32;
    /** Names the service that a VM is a further replica of. */
    public static final String REPLICA_LABEL = "ramet.replica-of";

    public GroupSpec {
        Objects.requireNonNull(name);
        Objects.requireNonNull(directory);
        services = List.copyOf(services);
        networks = List.copyOf(networks);
        volumes = List.copyOf(volumes);
        leftAlone = List.copyOf(leftAlone);
    }

    /**
     * One VM, which will be named {@code GROUP-SERVICE}.
     *
     * @param vm whose networks are given by their names within the group
     * @param dependsOn what each of these other services must have reached before it starts
     * @param restartsWith it is started again when one of these services is replaced
     * @param source makes its image if that is not stored
     * @param rebuild whether it does so even if the image is
     * @param volumesFrom each {@code SERVICE[:ro]} or {@code container:VM[:ro]}
     * @param files copied in before its first start
     */
    @RecordBuilder
    public record Service(
            String name,
            VmSpec vm,
            Map<String, Condition> dependsOn,
            List<String> restartsWith,
            PullPolicy pull,
            @Nullable BuildSpec source,
            boolean rebuild,
            List<String> volumesFrom,
            List<File> files,
            Hooks hooks)
            implements GroupSpecServiceBuilder.With {
        public static final String OTHER_VM = "container:";

        public Service {
            Stream.of(name, vm, pull, hooks).forEach(Objects::requireNonNull);
            dependsOn = Map.copyOf(dependsOn);
            restartsWith = List.copyOf(restartsWith);
            volumesFrom = List.copyOf(volumesFrom);
            files = List.copyOf(files);
        }

        public Duration stopGrace() {
            return vm.lifecycle().grace();
        }
    }

    /** A file of a container. */
    public record File(String path, String content, long uid, long gid, int mode) {}

    /** A container that runs to its end before a service's starts. */
    public record Step(String image, ProcessSpec process) {}

    /** What runs before the group starts a container, and in it once the group has started it and before the group stops it. */
    public record Hooks(List<Step> preStart, List<ProcessSpec> postStart, List<ProcessSpec> preStop) {
        public static final Hooks NONE = new Hooks(List.of(), List.of(), List.of());

        public Hooks {
            preStart = List.copyOf(preStart);
            postStart = List.copyOf(postStart);
            preStop = List.copyOf(preStop);
        }
    }

    /** How far a service has come. */
    public enum Condition {
        STARTED,
        HEALTHY,
        COMPLETED
    }

    /**
     * A network of the group. What is null is chosen.
     *
     * @param range the part of the subnet that addresses are chosen from
     * @param fullName in place of {@code GROUP_NAME}
     * @param external whether it is someone else's, and so is neither made nor removed
     */
    @RecordBuilder
    public record Network(
            String name,
            @Nullable Subnet subnet,
            @Nullable Subnet gateway,
            boolean internal,
            @Nullable Subnet range,
            @Nullable String fullName,
            boolean external)
            implements GroupSpecNetworkBuilder.With {
        public Network {
            Objects.requireNonNull(name);
        }

        public static Network named(String name) {
            return new Network(name, null, null, false, null, null, false);
        }
    }

    /** The same with each service's VM changed. */
    public GroupSpec map(Function<Service, VmSpec> change) {
        return withServices(services.stream()
                .map(service -> service.withVm(change.apply(service)))
                .toList());
    }
}
