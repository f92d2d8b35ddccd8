package dev.ramet.commands.internal.group;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.LeaseOptions;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.compose.ComposeFile;
import dev.ramet.compose.Isolation;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Start a VM for each service of a Compose file.",
        footer = "  ramet up -f compose.yaml --name shop --wait")
public final class Up implements Verb {
    @Mixin
    private FileOptions file = new FileOptions();

    @Option(names = "--wait", description = "Return once every service is healthy.")
    private boolean awaitHealth;

    @Option(
            names = "--wait-timeout",
            paramLabel = "SECS",
            converter = Values.Seconds.class,
            description = "How long to wait for each condition (default: 300).")
    private Duration timeout = Duration.ofMinutes(5);

    @Option(
            names = {"-d", "--detach"},
            description = "Has no effect: a group always runs in the background.")
    @SuppressWarnings("unused")
    private boolean detach;

    @Option(names = "--no-cache", description = "Boot each VM afresh.")
    private boolean noCache;

    @Option(names = "--own-address", description = "Publish each VM's ports on a loopback address of its own.")
    private boolean ownAddress;

    @Option(
            names = "--isolated",
            description =
                    "Leave the project's data and ports alone: use copies of its writable folders, new volumes and free ports.")
    private boolean isolated;

    @Mixin
    private LeaseOptions lease = new LeaseOptions();

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        ComposeFile compose = file.read(invocation);
        GroupSpec written = compose.group(compose.name());
        GroupSpec spec = isolated ? Isolation.of(written) : written;
        GroupInfo group = invocation
                .services()
                .groups()
                .up(
                        spec.map(service -> withOptions(service.vm())),
                        awaitHealth,
                        timeout,
                        lease.toLease(),
                        invocation.caller());
        return json.choose(group, group.name());
    }

    private VmSpec withOptions(VmSpec asked) {
        VmSpec vm = noCache ? asked.withLifecycle(asked.lifecycle().withCaching(VmSpec.Caching.NONE)) : asked;
        return ownAddress
                ? vm.withPorts(
                        vm.ports().stream().map(PublishedPort::onOwnAddress).toList())
                : vm;
    }
}
