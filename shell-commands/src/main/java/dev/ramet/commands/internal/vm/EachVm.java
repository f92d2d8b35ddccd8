package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that acts on several VMs at once, and prints the name of each that it succeeded on. */
abstract class EachVm implements Verb {
    @Mixin
    private VmOptions options = new VmOptions();

    @Option(
            names = {"-a", "--all"},
            description = "Every VM that the command applies to.")
    private boolean all;

    @Parameters(paramLabel = "VM", description = "Names or ids.")
    private List<String> arguments = new ArrayList<>();

    abstract boolean appliesTo(VmInfo.Status status);

    abstract void act(Vm vm, Invocation invocation);

    boolean ignoresMissing() {
        return false;
    }

    /** Whether {@code -a} came with names, where it cannot stand for all. */
    final boolean hasAllBesideNames() {
        return all && (!arguments.isEmpty() || options.isSet());
    }

    final List<String> named(Vms vms) {
        return options.all(vms, arguments).stream().distinct().toList();
    }

    @Override
    public Listing<String> call(Invocation invocation) {
        Vms vms = invocation.services().vms();
        if (hasAllBesideNames()) {
            throw RametException.invalid("give either --all or names, not both");
        }
        List<String> names = all
                ? vms.list().stream()
                        .map(Vm::info)
                        .filter(vm -> appliesTo(vm.status()))
                        .map(VmInfo::name)
                        .toList()
                : named(vms).stream()
                        .filter(name -> !ignoresMissing() || exists(vms, name))
                        .toList();
        return invocation.forEachName(names, name -> act(vms.get(name), invocation));
    }

    private static boolean exists(Vms vms, String name) {
        try {
            vms.get(name);
            return true;
        } catch (RametException e) {
            if (e.kind() != RametException.Kind.NOT_FOUND) {
                throw e;
            }
            return false;
        }
    }
}
