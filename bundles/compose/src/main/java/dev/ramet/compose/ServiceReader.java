package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.syntax.HealthSyntax;
import dev.ramet.support.syntax.Quantities;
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
        VmSpec.Lifecycle lifecycle = VmSpec.Lifecycle.DEFAULTS
                .withStopSignal(
                        service.get("stop_signal").optional(Signals::parse).orElse(0))
                .withStopTimeout(service.get("stop_grace_period")
                        .optional(Quantities::duration)
                        .orElse(null));
        VmSpec plain = VmSpec.of(image(), process());
        VmSpec vm = plain.with()
                .hostname(service.get("hostname").textOr(name))
                .labels(pairs(service.get("labels"), _ -> Optional.of("")))
                .workload(plain.workload()
                        .withEntrypoint(entrypoint.isPresent() ? ComposeFile.command(entrypoint) : null)
                        .withHealth(health(service.get("healthcheck")))
                        .withRestoreHook(ComposeFile.command(own.get("restore_hook"))))
                .machine(resources()
                        .withBackends(VmSpec.Backends.DEFAULTS
                                .withHypervisor(own.get("hypervisor").textOr(VmSpec.Backends.AUTO))
                                .withNetwork(own.get("network").textOr(VmSpec.Backends.AUTO))
                                .withProfile(own.get("profile").textOr(VmSpec.Backends.AUTO))))
                .network(network(networks))
                .ports(service.get("ports").items().stream()
                        .flatMap(ServicePorts::read)
                        .distinct()
                        .toList())
                .mounts(mounts.read(name, service.get("volumes")))
                .security(security())
                .lifecycle(lifecycle)
                .build();
        GroupSpec.Service read =
                new GroupSpec.Service(name, vm, dependencies(others), restartsWith(), lifecycle.grace());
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
        HealthSpec spec = test.check(() -> HealthSyntax.test(words))
                .withInterval(check.get("interval").durationOr(Duration.ZERO))
                .withTimeout(check.get("timeout").durationOr(Duration.ZERO))
                .withStartPeriod(check.get("start_period").durationOr(Duration.ZERO))
                .withStartInterval(check.get("start_interval").durationOr(Duration.ZERO))
                .withRetries(check.get("retries").numberOr(0, 0, 1_000_000));
        check.noOtherKeys();
        return spec;
    }

    private VmSpec.Machine resources() {
        Value deploy = service.get("deploy");
        Value limits = deploy.get("resources").get("limits");
        ComposeFile.onlyAs(deploy.get("replicas"), "1");
        VmSpec.Machine resources = VmSpec.Machine.DEFAULTS
                .withCpus(either(service.get("cpus"), limits.get("cpus"), Quantities::processors))
                .withMemoryMib(either(service.get("mem_limit"), limits.get("memory"), Quantities::mebibytes));
        Stream.of(limits, deploy.get("resources"), deploy).forEach(Value::noOtherKeys);
        return resources;
    }

    private static int either(Value one, Value other, Function<String, Integer> parse) {
        if (one.isPresent() && other.isPresent() && !one.as(parse).equals(other.as(parse))) {
            throw one.error("it differs from the limit under deploy");
        }
        return one.optional(parse).or(() -> other.optional(parse)).orElse(0);
    }

    private SecuritySpec security() {
        Value capabilities = service.get("cap_add");
        Value sysctls = service.get("sysctls");
        SecuritySpec security = capabilities
                .check(() -> SecuritySpec.DEFAULTS.withCapabilities(capabilities.texts()))
                .withReadOnlyRoot(service.get("read_only").flagOr(false))
                .withShmBytes(
                        service.get("shm_size").optional(Quantities::bytes).orElse(0L));
        return sysctls.check(() -> security.withSysctls(pairs(sysctls, key -> {
            throw RametException.invalid(key + " needs a value");
        })));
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
        return listed.check(() -> NetworkSpec.PLAIN
                .withJoins(joins.isEmpty() ? List.of(new NetworkSpec.Join(ComposeFile.DEFAULT_NETWORK, null)) : joins)
                .withOwnCard(false)
                .withAliases(aliases.stream().distinct().toList()));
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
