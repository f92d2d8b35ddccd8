package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.PluginOption;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.support.OutputTail;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options and arguments that {@code run}, {@code create} and {@code prepare} share. */
public final class RunOptions {
    @Option(names = "--name", paramLabel = "NAME", description = "The VM's name.")
    private String name = "";

    @Mixin
    private ProcessOptions process = new ProcessOptions();

    @Option(
            names = "--entrypoint",
            paramLabel = "CMD",
            description = "In place of the image's: one word, or a JSON array.")
    private @Nullable String entrypoint;

    @Option(
            names = {"-h", "--hostname"},
            paramLabel = "NAME",
            description = "The host name (default: the short id).")
    private String hostname = "";

    @Option(
            names = {"-l", "--label"},
            paramLabel = "K=V",
            description = "Attach a label.")
    private List<String> labels = new ArrayList<>();

    @Mixin
    private QuotaOptions quota = new QuotaOptions();

    @Mixin
    private ImageOptions imageOptions = new ImageOptions();

    @Mixin
    private ResolverOptions resolver = new ResolverOptions();

    @Option(
            names = {"-p", "--publish"},
            paramLabel = "SPEC",
            split = ",",
            description = "Publish [HOSTIP:][HOSTPORT:]GUESTPORT[/tcp|udp]; the ports may be ranges.")
    private List<String> ports = new ArrayList<>();

    @Option(
            names = "--own-address",
            description = "Publish on a loopback address of its own, so that many VMs can use one port.")
    private boolean ownAddress;

    @Mixin
    private NetworkOptions network = new NetworkOptions();

    @Mixin
    private MountOptions mounts = new MountOptions();

    @Option(
            names = "--restore-hook",
            paramLabel = "CMD",
            description = "Run this in each clone as it is restored: a shell command, or a JSON array.")
    private @Nullable String restoreHook;

    @Option(
            names = "--restart",
            paramLabel = "POLICY",
            description = "no (default), always, unless-stopped or on-failure[:COUNT].")
    private String restart = "no";

    @Option(
            names = "--init",
            description = "Run the command under a first process that passes signals on and reaps orphans.")
    private boolean init;

    @Option(
            names = "--stop-signal",
            paramLabel = "SIGNAL",
            description = "What stops the workload (default: the image's).")
    private @Nullable String stopSignal;

    @Option(
            names = "--stop-timeout",
            paramLabel = "SECS",
            converter = Values.Seconds.class,
            description = "How long it has to stop (default: 10).")
    private @Nullable Duration stopTimeout;

    @Option(names = "--hypervisor", paramLabel = "NAME", description = "The hypervisor (default: auto).")
    private String hypervisor = VmSpec.Backends.AUTO;

    @Option(names = "--storage", paramLabel = "NAME", description = "The storage (default: auto).")
    private String storage = VmSpec.Backends.AUTO;

    @Option(
            names = {"--profile", "--kernel-profile"},
            paramLabel = "NAME",
            description = "The guest profile (default: distro).")
    private String profile = VmSpec.Backends.AUTO;

    @Option(
            names = "--opt",
            paramLabel = "PLUGIN.KEY=VALUE",
            description = "An option of one of its plug-ins, such as overlay.disk_gib=4.")
    private List<String> pluginOptions = new ArrayList<>();

    @Option(
            names = {"--no-cache", "--no-snapshot"},
            description = "Boot afresh, and leave nothing in the start cache.")
    private boolean noCache;

    @Option(
            names = "--startup-snapshot",
            description = "Cache the workload once it is healthy, and start the same run from there next time.")
    private boolean startupSnapshot;

    @Option(names = "--nested", description = "Give the container /dev/kvm, so that it can run VMs.")
    private boolean nested;

    @Option(
            names = "--cpu-model",
            paramLabel = "MODEL",
            description = "host, or x86-64-v2, x86-64-v3 or x86-64-v4 for snapshots that restore on other processors.")
    private @Nullable String cpuModel;

    @Mixin
    private MemoryFlags memory = new MemoryFlags();

    @Option(
            names = "--gpu",
            paramLabel = "ADDR",
            description = "Lease this GPU, or with auto any; none gives only the slots and the driver, for clones.")
    private List<String> gpus = new ArrayList<>();

    @Option(
            names = "--gpu-warm",
            description = "Let snapshots park the GPUs' state in the guest, for clones to resume.")
    private boolean gpuWarm;

    @Mixin
    private LimitOptions limits = new LimitOptions();

    @Mixin
    private SecurityOptions security = new SecurityOptions();

    @Mixin
    private HealthOptions health = new HealthOptions();

    @Option(
            names = "--wait-timeout",
            paramLabel = "SECS",
            converter = Values.Seconds.class,
            description = "How long to wait for health (default: 300).")
    private Duration waitTimeout = Duration.ofMinutes(5);

    @Parameters(
            index = "0",
            paramLabel = "IMAGE",
            description =
                    "A registry reference, a stored name, oci:DIR[:TAG], oci-archive:FILE, docker-archive:FILE or builtin/busybox.")
    private String image = "";

    @Parameters(index = "1..*", paramLabel = "ARG", description = "The command, in place of the image's.")
    private List<String> arguments = new ArrayList<>();

    public VmSpec toSpec(boolean removeOnExit, Invocation invocation) {
        List<PublishedPort> asked = Values.ports(ports, invocation);
        UnaryOperator<List<PublishedPort>> placed = some -> some.stream()
                .map(port -> ownAddress ? port.onOwnAddress() : port)
                .toList();
        // The start would refuse them too, but only after the image has been fetched.
        invocation.services().vms().requireFree(placed.apply(asked));
        NetworkOptions.Chosen chosen = network.choose(invocation.services().networks());
        ProcessSpec workload = process.toSpec(network.proxyVariables(invocation), arguments, invocation);
        VmSpec spec = VmSpec.of(image, workload)
                .with()
                .name(name)
                .hostname(hostname)
                .labels(Values.pairs(labels))
                .machine(machine(chosen.mode()))
                .workload(VmSpec.Workload.DEFAULTS
                        .withEntrypoint(entrypoint == null ? null : words(entrypoint))
                        .withProcess(workload)
                        .withInit(init)
                        .withHealth(health.toSpec())
                        .withRestoreHook(restoreHook == null ? List.of() : Values.command(restoreHook)))
                .security(security.toSpec().withQuota(quota.toQuota()))
                .mounts(mounts.toMounts(invocation))
                .network(chosen.spec()
                        .withResolver(resolver.toResolver())
                        .withProxies(network.proxies(workload.environment(), invocation)))
                .lifecycle(VmSpec.Lifecycle.DEFAULTS
                        .withCaching(
                                noCache
                                        ? VmSpec.Caching.NONE
                                        : startupSnapshot ? VmSpec.Caching.STARTUP : VmSpec.Caching.BOOT)
                        .withRemoveOnExit(removeOnExit)
                        .withStopSignal(stopSignal == null ? 0 : Signals.parse(stopSignal))
                        .withStopTimeout(stopTimeout)
                        .withRestart(RestartPolicy.parse(restart)))
                .build();
        return spec.withPorts(placed.apply(imageOptions.apply(image, asked, invocation)));
    }

    private VmSpec.Machine machine(String networkMode) {
        List<String> devices =
                gpus.stream().filter(gpu -> !gpu.equalsIgnoreCase("none")).toList();
        List<PluginOption> options =
                pluginOptions.stream().map(PluginOption::parse).toList();
        return VmSpec.Machine.DEFAULTS
                .withArchitecture(imageOptions.architecture())
                .withNested(nested)
                .withCpuModel(cpuModel == null ? null : CpuModel.parse(cpuModel))
                .withMemoryMib(quota.memoryMib())
                .withLimits(limits.toLimits())
                .withMemory(memory.toOptions())
                .withGpus(new GpuSpec(devices, !gpus.isEmpty(), gpuWarm))
                .withBackends(new VmSpec.Backends(hypervisor, storage, networkMode, profile, options));
    }

    /**
     * If the VM does not get healthy, the error shows the end of its output, which usually says why.
     *
     * @param log from before the start, since a VM that removes itself takes its output along
     */
    public void awaitHealthy(Vm vm, OutputReader log) {
        try {
            vm.awaitHealthy(waitTimeout);
        } catch (RametException e) {
            throw Thread.currentThread().isInterrupted()
                    ? e
                    : new RametException(e.getMessage() + OutputTail.of(log), e);
        }
    }

    private static List<String> words(String entrypoint) {
        return Values.jsonArguments(entrypoint).orElse(entrypoint.isEmpty() ? List.of() : List.of(entrypoint));
    }
}
