package dev.ramet.commands.internal.network;

import dev.ramet.api.network.Subnet;
import dev.ramet.api.service.Networks;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Create a network, on which VMs reach each other by name.",
        footer = "  ramet network create --subnet 10.1.0.0/24 --internal lan")
public final class NetworkCreate implements Verb {
    @Option(
            names = "--subnet",
            paramLabel = "CIDR",
            converter = Values.Range.class,
            description = "Its IPv4 range (default: a /24 of 10.89.0.0/16).")
    private @Nullable Subnet subnet;

    @Option(
            names = "--gateway",
            paramLabel = "ADDR",
            converter = Values.Range.class,
            description = "Its gateway and name server (default: the first address).")
    private @Nullable Subnet gateway;

    @Option(names = "--internal", description = "Give it no way out.")
    private boolean internal;

    @Option(names = "--ignore", description = "Succeed if it exists already.")
    private boolean ignore;

    @Parameters(paramLabel = "NAME", description = "Its name.")
    private String name = "";

    @Override
    public String call(Invocation invocation) {
        Networks networks = invocation.services().networks();
        return ignore && networks.exists(name)
                ? name
                : networks.create(name, subnet, gateway, internal).name();
    }
}
