package dev.ramet.commands.internal.group;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.JsonOption;
import dev.ramet.commands.internal.Verb;
import dev.ramet.commands.internal.vm.Port;
import dev.ramet.commands.internal.vm.Values;
import dev.ramet.compose.ComposeFile;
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
    private Duration patience = Duration.ofMinutes(5);

    @Option(
            names = {"-d", "--detach"},
            description = "Has no effect: a group always runs in the background.")
    @SuppressWarnings("unused")
    private boolean detach;

    @Option(names = "--no-cache", description = "Boot each VM afresh.")
    private boolean noCache;

    @Mixin
    private LeaseOptions lease = new LeaseOptions();

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        ComposeFile compose = file.read(invocation);
        GroupSpec spec = compose.group(compose.name());
        GroupInfo group = invocation
                .services()
                .groups()
                .up(
                        noCache ? spec.map(service -> service.vm().with(VmSpec.Caching.NONE)) : spec,
                        awaitHealth,
                        patience,
                        lease.toLease(),
                        invocation.caller());
        for (GroupSpec.Service service : spec.services()) {
            group.vms().stream()
                    .filter(vm -> service.name().equals(vm.labels().get(GroupInfo.SERVICE_LABEL)))
                    .forEach(vm -> Port.noteOwnAddress(service.vm().ports(), vm, invocation.progress()));
        }
        return json.choose(group, group.name());
    }
}
