package dev.ramet.docker.internal.container;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Mount;
import dev.ramet.docker.internal.http.DockerJson;
import dev.ramet.docker.internal.image.ImageRoutes;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A container as Docker lists and inspects it. */
final class Descriptions {
    record Summary(
            String id,
            List<String> names,
            String image,
            @JsonProperty("ImageID") String imageId,
            String command,
            long created,
            List<Port> ports,
            Map<String, String> labels,
            String state,
            String status,
            NetworkSettings networkSettings,
            List<MountPoint> mounts) {}

    record Details(
            String id,
            String name,
            Instant created,
            String path,
            List<String> args,
            State state,
            String image,
            int restartCount,
            String driver,
            String platform,
            Config config,
            HostConfig hostConfig,
            NetworkSettings networkSettings,
            List<MountPoint> mounts) {}

    private record Port(@JsonProperty("IP") String ip, int privatePort, int publicPort, Protocol type) {}

    private record State(
            String status,
            boolean running,
            boolean paused,
            boolean restarting,
            @JsonProperty("OOMKilled") boolean oomKilled,
            boolean dead,
            long pid,
            int exitCode,
            String error,
            Instant startedAt,
            Instant finishedAt,
            @Nullable Health health) {}

    private record Health(String status, List<String> log) {}

    private record Healthcheck(List<String> test, long interval, long timeout, long startPeriod, int retries) {}

    private record Config(
            String hostname,
            String user,
            boolean attachStdin,
            boolean attachStdout,
            boolean attachStderr,
            boolean tty,
            boolean openStdin,
            boolean stdinOnce,
            List<String> env,
            List<String> entrypoint,
            List<String> cmd,
            String image,
            String workingDir,
            Map<String, String> labels,
            Map<String, Map<String, String>> exposedPorts,
            @Nullable Healthcheck healthcheck,
            @Nullable Integer stopTimeout) {}

    private record RestartPolicy(String name) {}

    private record LogConfig(String type) {}

    private record HostConfig(
            String networkMode,
            Map<String, List<Binding>> portBindings,
            boolean autoRemove,
            boolean privileged,
            List<String> capAdd,
            long memory,
            long nanoCpus,
            RestartPolicy restartPolicy,
            LogConfig logConfig) {}

    private record Binding(String hostIp, String hostPort) {}

    private record Endpoint(
            @JsonProperty("NetworkID") String networkId,
            @JsonProperty("IPAddress") String address,
            List<String> aliases) {}

    private record NetworkSettings(Map<String, List<Binding>> ports, Map<String, Endpoint> networks) {}

    private record MountPoint(
            String type,
            String name,
            String source,
            String destination,
            @JsonProperty("RW") boolean writable) {}

    private final Container container;
    private final VmInfo vm;
    private final VmSpec spec;
    private final NetworkRoutes networks;

    Descriptions(Container container, NetworkRoutes networks) {
        this.container = container;
        this.networks = networks;
        vm = container.info();
        spec = container.spec();
    }

    Summary summary() {
        return new Summary(
                vm.id(),
                List.of("/" + vm.name()),
                Container.imageOf(vm),
                vm.imageId(),
                String.join(" ", vm.command()),
                vm.created().getEpochSecond(),
                vm.ports().stream()
                        .map(port -> new Port(port.hostIp(), port.guestPort(), port.hostPort(), port.protocol()))
                        .toList(),
                container.labels(),
                container.state(),
                status(),
                networkSettings(),
                mounts());
    }

    Details details() {
        List<String> command = vm.command();
        return new Details(
                vm.id(),
                "/" + vm.name(),
                vm.created(),
                command.getFirst(),
                command.subList(1, command.size()),
                state(),
                vm.imageId(),
                0,
                "ramet",
                "linux",
                config(),
                new HostConfig(
                        container.networks().getFirst(),
                        bindings(spec.ports()),
                        spec.removeOnExit(),
                        spec.process().privileged(),
                        spec.tuning().capabilities(),
                        (long) vm.memoryMib() << 20,
                        vm.cpus() * 1_000_000_000L,
                        new RestartPolicy("no"),
                        new LogConfig("local")),
                networkSettings(),
                mounts());
    }

    private State state() {
        return new State(
                container.state(),
                container.isRunning(),
                vm.status() == VmInfo.Status.PAUSED,
                false,
                false,
                false,
                Objects.requireNonNullElse(vm.pid(), 0L),
                container.exitCode(),
                Objects.requireNonNullElse(vm.error(), ""),
                Objects.requireNonNullElse(vm.started(), DockerJson.NEVER),
                Objects.requireNonNullElse(vm.finished(), DockerJson.NEVER),
                spec.health() == null ? null : new Health(container.health(), List.of()));
    }

    private Config config() {
        Extras extras = container.extras();
        ProcessSpec process = spec.process();
        List<String> command = process.arguments();
        int split = Math.clamp(extras.entrypointWords(), 0, command.size());
        HealthSpec check = spec.health();
        return new Config(
                Objects.requireNonNullElse(spec.hostname(), ""),
                process.user(),
                extras.attachInput(),
                true,
                true,
                container.hasTerminal(),
                process.input(),
                extras.inputOnce(),
                process.environment(),
                command.subList(0, split),
                command.subList(split, command.size()),
                Container.imageOf(vm),
                process.workingDirectory(),
                container.labels(),
                ImageRoutes.asKeys(Stream.concat(
                                extras.exposedPorts().stream(),
                                spec.ports().stream().map(NetworkOptions::guestSide))
                        .toList()),
                check == null
                        ? null
                        : new Healthcheck(
                                Stream.concat(
                                                Stream.of(
                                                        check.kind() == HealthSpec.Kind.COMMAND
                                                                ? "CMD"
                                                                : check.kind().name()),
                                                check.check().stream())
                                        .toList(),
                                check.interval().toNanos(),
                                check.timeout().toNanos(),
                                check.startPeriod().toNanos(),
                                check.retries()),
                extras.stopTimeout());
    }

    private NetworkSettings networkSettings() {
        Map<String, Endpoint> endpoints = new TreeMap<>();
        for (String name : container.networks()) {
            String address = vm.addresses().stream()
                    .filter(one -> one.network().equals(name))
                    .map(VmAddress::address)
                    .findFirst()
                    .orElse("");
            endpoints.put(
                    name,
                    new Endpoint(networks.idOf(name), address, spec.network().aliases()));
        }
        return new NetworkSettings(bindings(vm.ports()), endpoints);
    }

    private static Map<String, List<Binding>> bindings(List<PublishedPort> ports) {
        return ports.stream()
                .collect(Collectors.groupingBy(
                        NetworkOptions::guestSide,
                        Collectors.mapping(
                                port -> new Binding(
                                        port.hostIp(), port.hostPort() == 0 ? "" : Integer.toString(port.hostPort())),
                                Collectors.toList())));
    }

    private List<MountPoint> mounts() {
        return vm.mounts().stream()
                .map(mount -> mount.kind() == Mount.Kind.VOLUME
                        ? new MountPoint("volume", mount.source(), "", mount.target(), !mount.readOnly())
                        : new MountPoint("bind", "", mount.source(), mount.target(), !mount.readOnly()))
                .toList();
    }

    private String status() {
        return switch (vm.status()) {
            case CREATED, STARTING -> "Created";
            case EXITED -> "Exited (" + container.exitCode() + ") " + since(vm.finished()) + " ago";
            case PAUSED -> "Up " + since(vm.started()) + " (Paused)";
            case RUNNING ->
                "Up " + since(vm.started())
                        + (vm.health() == null
                                ? ""
                                : " (" + container.health().replace("starting", "health: starting") + ")");
        };
    }

    private String since(@Nullable Instant time) {
        Duration age = Duration.between(Objects.requireNonNullElse(time, vm.created()), Instant.now());
        if (age.toSeconds() < 120) {
            return age.toSeconds() + " seconds";
        }
        return age.toMinutes() < 120
                ? age.toMinutes() + " minutes"
                : age.toHours() < 48 ? age.toHours() + " hours" : age.toDays() + " days";
    }
}
