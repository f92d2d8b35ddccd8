package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Tuning;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Quantities;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one service. */
record ServiceReader(ComposeFile file, String name, Value service) {
    private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}");

    GroupSpec.Service read(Map<String, GroupSpec.Network> networks, ServiceMounts mounts, Set<String> others) {
        if (!NAME.matcher(name).matches()) {
            throw service.error("a service's name has up to 63 letters, digits, '_', '.' and '-'");
        }
        Value own = service.get("x-ramet");
        Value entrypoint = service.get("entrypoint");
        ComposeFile.onlyAs(service.get("restart"), "no");
        // Members reach each other's ports whether or not they are exposed.
        service.get("expose");
        VmSpec.Stopping stopping = new VmSpec.Stopping(
                service.get("stop_signal").optional(Signals::parse).orElse(0),
                service.get("stop_grace_period").optional(Quantities::duration).orElse(null));
        VmSpec vm = new VmSpec(
                image(),
                null,
                service.get("hostname").textOr(name),
                pairs(service.get("labels"), _ -> Optional.of("")),
                entrypoint.isPresent() ? ComposeFile.command(entrypoint) : null,
                process(),
                health(service.get("healthcheck")),
                resources(),
                new VmSpec.Backends(
                        own.get("hypervisor").textOr(VmSpec.Backends.AUTO),
                        VmSpec.Backends.AUTO,
                        own.get("network").textOr(VmSpec.Backends.AUTO),
                        own.get("profile").textOr(VmSpec.Backends.AUTO)),
                network(networks),
                service.get("ports").items().stream()
                        .flatMap(ServicePorts::read)
                        .distinct()
                        .toList(),
                false,
                VmSpec.Caching.BOOT,
                mounts.read(name, service.get("volumes")),
                ComposeFile.command(own.get("restore_hook")),
                tuning(),
                stopping);
        GroupSpec.Service read =
                new GroupSpec.Service(name, vm, dependencies(others), restartsWith(), stopping.grace());
        own.noOtherKeys();
        service.noOtherKeys();
        return read;
    }

    private String image() {
        Value build = service.get("build");
        if (build.isPresent()) {
            build.unsupported("build the image first, and name it with image");
            return "";
        }
        return service.get("image").text();
    }

    private ProcessSpec process() {
        return new ProcessSpec(
                ComposeFile.command(service.get("command")),
                environment().entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList(),
                service.get("working_dir").textOr(""),
                service.get("user").textOr(""),
                service.get("tty").flagOr(false) ? new TerminalSize(24, 80) : null,
                service.get("stdin_open").flagOr(false),
                service.get("privileged").flagOr(false));
    }

    /** An {@code env_file} may use the project's variables, then the service's own, and then those of the files so far. */
    private Map<String, String> environment() {
        Value listed = service.get("environment");
        Map<String, String> own = pairs(listed, key -> Optional.ofNullable(file.variables.get(key)));
        Map<String, String> usable = new HashMap<>(own);
        usable.putAll(file.variables);
        Map<String, String> environment = new LinkedHashMap<>();
        for (Value item : service.get("env_file").items()) {
            Path path = (item.isMapping() ? item.get("path") : item).as(file::resolve);
            boolean required = !item.isMapping() || item.get("required").flagOr(true);
            if (item.isMapping()) {
                item.noOtherKeys();
            }
            if (required || Files.exists(path)) {
                item.check(() -> EnvFile.read(path, usable, environment, file.progress));
            }
        }
        // A name that is listed with no value, and has none outside, is unset.
        environment.keySet().removeIf(key -> listed.entries().containsKey(key) && !own.containsKey(key));
        environment.putAll(own);
        return environment;
    }

    private static Map<String, String> pairs(Value value, Function<String, Optional<String>> ifBare) {
        Map<String, String> pairs = new LinkedHashMap<>();
        value.entries()
                .forEach((key, given) -> given.optional(text -> text)
                        .or(() -> ifBare.apply(key))
                        .ifPresent(text -> pairs.put(key, text)));
        return pairs;
    }

    private static @Nullable HealthSpec health(Value check) {
        if (!check.isPresent()) {
            return null;
        }
        Value test = check.get("test");
        List<String> words = check.get("disable").flagOr(false)
                ? List.of("NONE")
                : test.isList() || !test.isPresent() ? test.texts() : List.of("CMD-SHELL", test.text());
        String form = words.isEmpty() ? "" : words.getFirst().toUpperCase(Locale.ROOT);
        List<String> rest = words.stream().skip(1).toList();
        HealthSpec spec = new HealthSpec(
                words.isEmpty()
                        ? HealthSpec.Kind.IMAGE
                        : form.equals("NONE") ? HealthSpec.Kind.NONE : HealthSpec.Kind.COMMAND,
                switch (words.isEmpty() ? "NONE" : form) {
                    case "NONE", "CMD" -> rest;
                    case "CMD-SHELL" -> List.of("/bin/sh", "-c", String.join(" ", rest));
                    default -> throw test.error("as a list, it starts with CMD, CMD-SHELL or NONE");
                },
                check.get("interval").durationOr(Duration.ZERO),
                check.get("timeout").durationOr(Duration.ZERO),
                check.get("start_period").durationOr(Duration.ZERO),
                check.get("start_interval").durationOr(Duration.ZERO),
                check.get("retries").numberOr(0, 0, 1_000_000));
        check.noOtherKeys();
        return spec;
    }

    private VmSpec.Resources resources() {
        Value deploy = service.get("deploy");
        Value limits = deploy.get("resources").get("limits");
        ComposeFile.onlyAs(deploy.get("replicas"), "1");
        VmSpec.Resources resources = new VmSpec.Resources(
                either(service.get("cpus"), limits.get("cpus"), Quantities::processors),
                either(service.get("mem_limit"), limits.get("memory"), Quantities::mebibytes));
        Stream.of(limits, deploy.get("resources"), deploy).forEach(Value::noOtherKeys);
        return resources;
    }

    private static int either(Value one, Value other, Function<String, Integer> parse) {
        if (one.isPresent() && other.isPresent() && !one.as(parse).equals(other.as(parse))) {
            throw one.error("it differs from the limit under deploy");
        }
        return one.optional(parse).or(() -> other.optional(parse)).orElse(0);
    }

    private Tuning tuning() {
        Value capabilities = service.get("cap_add");
        Value sysctls = service.get("sysctls");
        List<String> added = capabilities
                .check(() -> new Tuning(capabilities.texts(), Map.of()))
                .capabilities();
        long shmBytes = service.get("shm_size").optional(Quantities::bytes).orElse(0L);
        return sysctls.check(() -> new Tuning(
                added,
                pairs(sysctls, key -> {
                    throw new RametException(key + " needs a value");
                }),
                shmBytes));
    }

    private NetworkSpec network(Map<String, GroupSpec.Network> declared) {
        Value listed = service.get("networks");
        List<String> aliases = new ArrayList<>(service.get("container_name").texts());
        List<NetworkSpec.Join> joins = new ArrayList<>();
        listed.entries().forEach((network, value) -> {
            if (!declared.containsKey(network)) {
                throw value.error("the network " + network + " is not declared under networks");
            }
            value.get("aliases").texts().forEach(alias -> aliases.add(NetworkSpec.aliasOn(network, alias)));
            Subnet address = value.get("ipv4_address").optional(Subnet::parse).orElse(null);
            Subnet subnet = declared.get(network).subnet();
            if (address != null && (subnet == null || !subnet.contains(address))) {
                throw value.get("ipv4_address")
                        .error(
                                subnet == null
                                        ? "a fixed address needs a subnet, under the network's ipam"
                                        : address + " is not in " + subnet);
            }
            value.noOtherKeys();
            joins.add(new NetworkSpec.Join(network, address));
        });
        return listed.check(() -> new NetworkSpec(
                false,
                joins.isEmpty() ? List.of(new NetworkSpec.Join(ComposeFile.DEFAULT_NETWORK, null)) : joins,
                aliases.stream().distinct().toList(),
                NetworkSpec.Ipv6.NONE,
                List.of(),
                Egress.OPEN));
    }

    private Map<String, GroupSpec.Condition> dependencies(Set<String> others) {
        Value listed = service.get("depends_on");
        Map<String, GroupSpec.Condition> conditions = new HashMap<>();
        listed.entries().forEach((other, value) -> {
            if (!others.contains(other)) {
                throw value.error("there is no service " + other);
            }
            conditions.put(other, condition(value));
        });
        return conditions;
    }

    private List<String> restartsWith() {
        return service.get("depends_on").entries().entrySet().stream()
                .filter(other -> other.getValue().get("restart").flagOr(false))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static GroupSpec.Condition condition(Value dependency) {
        ComposeFile.onlyAs(dependency.get("required"), "true");
        dependency.get("restart");
        Value condition = dependency.get("condition");
        dependency.noOtherKeys();
        return switch (condition.textOr("service_started").toLowerCase(Locale.ROOT)) {
            case "service_started" -> GroupSpec.Condition.STARTED;
            case "service_healthy" -> GroupSpec.Condition.HEALTHY;
            case "service_completed_successfully" -> GroupSpec.Condition.COMPLETED;
            default ->
                throw condition.error("it is service_started, service_healthy or service_completed_successfully");
        };
    }
}
