package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.Egress;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.ClientInput;
import dev.ramet.commands.internal.verb.EgressOptions;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Terms;
import dev.ramet.support.service.McpSessions;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Give a model sandboxes, as a Model Context Protocol server on standard input and output.",
        footer = {"  ramet mcp --template python:3.13", "  ramet mcp --template node:22 --egress public -v .:/src:ro"})
public final class Mcp implements Verb {
    @Option(
            names = "--template",
            paramLabel = "SNAPSHOT|IMAGE",
            description = "What sandboxes may be made of; the first is the default (default: builtin/busybox).")
    private List<String> templates = new ArrayList<>();

    @Mixin
    private EgressOptions egress = new EgressOptions();

    @Option(names = "--allow-emulation", description = "Accept an emulated engine, which is no security boundary.")
    private boolean emulation;

    @Option(names = "--max-sandboxes", paramLabel = "N", description = "The most at one time (default: 8).")
    private int sandboxes = 8;

    @Option(names = "--max-checkpoints", paramLabel = "N", description = "The most at one time (default: 16).")
    private int checkpoints = 16;

    @Mixin
    private ProcessOptions process = new ProcessOptions();

    @Mixin
    private QuotaOptions quota = new QuotaOptions();

    @Mixin
    private MountOptions mounts = new MountOptions();

    @Option(names = "--hypervisor", paramLabel = "NAME", description = "The hypervisor (default: auto).")
    private String hypervisor = VmSpec.Backends.AUTO;

    @Override
    public @Nullable Object call(Invocation invocation) {
        if (sandboxes < 1 || checkpoints < 0) {
            throw RametException.invalid("--max-sandboxes must be at least 1, and --max-checkpoints at least 0");
        }
        Client client = invocation.client();
        McpSessions.Grant grant = new McpSessions.Grant(
                templates.isEmpty() ? List.of("builtin/busybox") : templates,
                imageSettings(invocation),
                egress.toEgress().orElse(Egress.CLOSED),
                emulation,
                sandboxes,
                checkpoints,
                Terms.of(new Lease(null, client.pid())));
        McpSessions sessions = invocation.services().loadMcp();
        try (InputStream input = ClientInput.of(client)) {
            sessions.serve(
                    grant, input, bytes -> client.write(new Output(Output.Stream.STDOUT, bytes)), invocation.caller());
        } catch (IOException e) {
            throw RametException.cannot("read standard input", e);
        }
        return null;
    }

    private VmSpec imageSettings(Invocation invocation) {
        ProcessSpec settings = process.toSpec(List.of(), invocation);
        if (settings.input() || settings.terminal() != null) {
            throw RametException.invalid(
                    "the model's commands have no terminal, and bring their own input; drop -i and -t");
        }
        return VmSpec.of("", settings)
                .withMachine(VmSpec.Machine.DEFAULTS
                        .withMemoryMib(quota.memoryMib())
                        .withBackends(VmSpec.Backends.DEFAULTS.withHypervisor(hypervisor)))
                .withSecurity(SecuritySpec.DEFAULTS.withQuota(quota.toQuota()))
                .withMounts(mounts.toMounts(invocation));
    }
}
