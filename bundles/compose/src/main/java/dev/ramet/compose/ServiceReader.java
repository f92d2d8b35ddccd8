package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.RateLimits;
import dev.ramet.api.image.PullPolicy;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.syntax.HealthSyntax;
import dev.ramet.support.syntax.LogDrivers;
import dev.ramet.support.syntax.Platforms;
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
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one service. */
record ServiceReader(
        String group, String name, Value root, Selection selection, ServiceNetworks networks, ServiceMounts mounts) {
    private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}");
    /** Members reach each other's ports whether or not they are exposed. The others are for Compose's own commands. */
    private static final List<String> WITHOUT_EFFECT = List.of("expose", "attach", "develop", "annotations");

    /** One for each replica. */
    List<GroupSpec.Service> read() {
        Value service = service();
        if (!NAME.matcher(name).matches()) {
            throw service.error("a service's name has up to 63 letters, digits, '_', '.' and '-'");
        }
        if (service.get("provider").isPresent()) {
            throw service.get("provider").error("a provider is a program that would run on the host, outside any VM");
        }
        List<String> replicas = selection.replicasOf(name);
        if (replicas.size() > 1 && service.get("container_name").isPresent()) {
            throw service.get("container_name").error("several replicas cannot have one name");
        }
        WITHOUT_EFFECT.forEach(service::get);
        if (service.get("build").isPresent()) {
            service.get("platform").optional(Platforms::requireBuildable);
        }
        service.get("logging").get("driver").optional(LogDrivers::require);
        List<GroupSpec.Service> read = IntStream.range(0, Math.max(1, replicas.size()))
                .mapToObj(this::replica)
                .toList();
        ServiceLimits.finishDeploy(service.get("deploy"));
        service.get("x-ramet").noOtherKeys();
        service.noOtherKeys();
        return read.subList(0, replicas.size());
    }

    private Value service() {
        return root.get("services").get(name);
    }

    private GroupSpec.Service replica(int index) {
        Value service = service();
        String own = index == 0 ? name : selection.replicasOf(name).get(index);
        ServiceFiles files = ServiceFiles.read(service, root);
        VmSpec vm = vm(own, index)
                .withMounts(Stream.concat(mounts.read(service).stream(), files.shared().stream())
                        .toList());
        Value build = service.get("build");
        Value pull = service.get("pull_policy");
        Map<String, GroupSpec.Condition> dependsOn = new HashMap<>();
        List<String> restartsWith = new ArrayList<>();
        Selection.needsOf(service).forEach((other, need) -> {
            if (!need.isMapping() || need.get("restart").flagOr(false)) {
                restartsWith.addAll(selection.replicasOf(other));
            }
            GroupSpec.Condition condition = need.isMapping() ? condition(need) : GroupSpec.Condition.STARTED;
            selection.replicasOf(other).forEach(replica -> dependsOn.put(replica, condition));
        });
        List<GroupSpec.Step> steps =
                service.get("pre_start").items().stream().map(this::step).toList();
        if (index > 0 && !steps.isEmpty()) {
            // The steps run once, before the first replica.
            dependsOn.put(name, GroupSpec.Condition.STARTED);
        }
        return new GroupSpec.Service(
                own,
                vm,
                dependsOn,
                restartsWith,
                pull.optional(ServiceReader::pullPolicy).orElse(PullPolicy.MISSING),
                build.isPresent() ? ServiceBuild.read(build, vm.image(), root.get("secrets"), this::imageOf) : null,
                pull.textOr("").equals("build"),
                service.get("volumes_from").texts(),
                files.copied(),
                new GroupSpec.Hooks(
                        index == 0 ? steps : List.of(),
                        hooks(service.get("post_start")),
                        hooks(service.get("pre_stop"))));
    }

    private VmSpec vm(String own, int index) {
        Value service = service();
        Value extension = service.get("x-ramet");
        Value entrypoint = service.get("entrypoint");
        Value mode = service.get("network_mode");
        Map<String, String> labels = new HashMap<>();
        service.get("label_file")
                .items()
                .forEach(file -> file.check(() ->
                        EnvFile.read(file.path(), Map.of(), labels, file.scope().progress())));
        labels.putAll(service.get("labels").labels());
        if (index > 0) {
            labels.put(GroupSpec.REPLICA_LABEL, name);
        }
        List<String> aliases = Stream.concat(
                        service.get("container_name").texts().stream(),
                        Stream.of(name).filter(_ -> index > 0))
                .toList();
        VmSpec plain = VmSpec.of(imageOf(name), process(service, environment()));
        return plain.with()
                .hostname(service.get("hostname").textOr(own))
                .labels(labels)
                .workload(plain.workload()
                        .withEntrypoint(entrypoint.isPresent() ? ComposeFile.command(entrypoint) : null)
                        .withHealth(health(service.get("healthcheck")))
                        .withRestoreHook(ComposeFile.command(extension.get("restore_hook")))
                        .withInit(service.get("init").flagOr(false)))
                .machine(VmSpec.Machine.DEFAULTS
                        .withArchitecture(service.get("platform")
                                .optional(Platforms::orOwn)
                                .orElse(null))
                        .withNested(extension.get("nested").flagOr(false))
                        .withCpuModel(extension
                                .get("cpu_model")
                                .optional(CpuModel::parse)
                                .orElse(null))
                        .withLimits(new Limits(
                                service.get("cpuset")
                                        .optional(Quantities::processors)
                                        .orElse(List.of()),
                                RateLimits.NONE))
                        .withBackends(VmSpec.Backends.DEFAULTS
                                .withHypervisor(extension.get("hypervisor").textOr(VmSpec.Backends.AUTO))
                                .withNetwork(extension
                                        .get("network")
                                        .textOr(mode.textOr("").equals("none") ? "none" : VmSpec.Backends.AUTO))
                                .withProfile(extension.get("profile").textOr(VmSpec.Backends.AUTO))))
                .network(networks.read(service, aliases))
                .ports(service.get("ports").items().stream()
                        .flatMap(item -> ServicePorts.read(item, index))
                        .distinct()
                        .toList())
                .security(ServiceLimits.security(service))
                .lifecycle(VmSpec.Lifecycle.DEFAULTS
                        .withStopSignal(service.get("stop_signal")
                                .optional(Signals::parse)
                                .orElse(0))
                        .withStopTimeout(service.get("stop_grace_period")
                                .optional(Quantities::duration)
                                .orElse(null))
                        .withRestart(ServiceLimits.restart(service)))
                .build();
    }

    private String imageOf(String other) {
        Value service = root.get("services").get(other);
        return service.get("build").isPresent()
                ? service.get("image").textOr((group + "-" + other).toLowerCase(Locale.ROOT))
                : service.get("image").text();
    }

    /** Those that fetch after a time are taken as asking each time. */
    private static PullPolicy pullPolicy(String text) {
        return switch (text.replaceFirst("^every_.*", "daily")) {
            case "always" -> PullPolicy.ALWAYS;
            case "never" -> PullPolicy.NEVER;
            case "missing", "if_not_present", "build" -> PullPolicy.MISSING;
            case "daily", "weekly", "refresh" -> PullPolicy.NEWER;
            default ->
                throw RametException.invalid("it is always, never, missing, build, daily, weekly or every_DURATION");
        };
    }

    private GroupSpec.Step step(Value step) {
        Map<String, String> environment = environment();
        environment.putAll(step.get("environment").variables());
        ComposeFile.onlyAs(step.get("per_replica"), "false");
        GroupSpec.Step read = new GroupSpec.Step(step.get("image").textOr(imageOf(name)), process(step, environment));
        step.noOtherKeys();
        return read;
    }

    private static List<ProcessSpec> hooks(Value listed) {
        return listed.items().stream()
                .map(hook -> {
                    ProcessSpec process = process(hook, hook.get("environment").variables());
                    hook.noOtherKeys();
                    return process;
                })
                .toList();
    }

    private static ProcessSpec process(Value owner, Map<String, String> environment) {
        return new ProcessSpec(
                ComposeFile.command(owner.get("command")),
                environment.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList(),
                owner.get("working_dir").textOr(""),
                owner.get("user").textOr(""),
                owner.get("tty").flagOr(false) ? new TerminalSize(24, 80) : null,
                owner.get("stdin_open").flagOr(false),
                owner.get("privileged").flagOr(false));
    }

    /** An {@code env_file} may use the project's variables, then the service's own, and then those of the files so far. */
    private Map<String, String> environment() {
        Value listed = service().get("environment");
        Map<String, String> own = listed.variables();
        Map<String, String> environment = new LinkedHashMap<>();
        for (Value item : service().get("env_file").items()) {
            Map<String, String> usable = new HashMap<>(own);
            usable.putAll(item.scope().variables());
            Path path = (item.isMapping() ? item.get("path") : item).path();
            boolean required = !item.isMapping() || item.get("required").flagOr(true);
            boolean raw = item.isMapping() && item.get("format").isPresent();
            if (item.isMapping()) {
                ComposeFile.onlyAs(item.get("format"), "raw");
                item.noOtherKeys();
            }
            if (required || Files.exists(path)) {
                item.check(() -> raw
                        ? EnvFile.readRaw(path, usable, environment)
                        : EnvFile.read(path, usable, environment, item.scope().progress()));
            }
        }
        // A name that is listed with no value, and has none outside, is unset.
        environment.keySet().removeIf(key -> listed.entries().containsKey(key) && !own.containsKey(key));
        environment.putAll(own);
        return environment;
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

    private static GroupSpec.Condition condition(Value dependency) {
        dependency.get("required");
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
