package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Give a VM another name.", footer = "  ramet rename db old-db")
public final class Rename implements Verb {
    @Parameters(index = "0", paramLabel = "VM", description = "A name or id.")
    private String vm = "";

    @Parameters(index = "1", paramLabel = "NAME", description = "The new name.")
    private String name = "";

    @Override
    public String call(Invocation invocation) {
        Vm found = invocation.services().vms().get(vm);
        found.rename(name);
        return name;
    }
}
