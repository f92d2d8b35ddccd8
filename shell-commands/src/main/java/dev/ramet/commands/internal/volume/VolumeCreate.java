package dev.ramet.commands.internal.volume;

import dev.ramet.api.service.Volumes;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Create a named volume, which outlives its VMs.",
        footer = "  ramet volume create --size 2g data")
public final class VolumeCreate implements Verb {
    @Option(
            names = "--size",
            paramLabel = "SIZE",
            converter = Values.Mebibytes.class,
            description = "What it may grow to (default: 32g).")
    private int sizeMib;

    @Option(names = "--shared", description = "Make it a folder that several VMs can write at once, and no disk.")
    private boolean shared;

    @Option(names = "--ignore", description = "Succeed if it exists already.")
    private boolean ignore;

    @Parameters(paramLabel = "NAME", description = "Its name.")
    private String name = "";

    @Override
    public String call(Invocation invocation) {
        Volumes volumes = invocation.services().volumes();
        if (ignore && volumes.exists(name)) {
            return name;
        }
        long bytes = (long) sizeMib << 20;
        return (shared ? volumes.createShared(name, bytes) : volumes.create(name, bytes)).name();
    }
}
