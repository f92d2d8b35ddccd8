package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The VM that a command acts on. */
public final class OneVm {
    @Mixin
    private VmOptions options = new VmOptions();

    @Parameters(arity = "0..1", paramLabel = "VM", description = "A name or id.")
    private List<String> arguments = new ArrayList<>();

    public Vm find(Invocation invocation) {
        Vms vms = invocation.services().vms();
        List<String> named = options.all(vms, arguments);
        if (named.size() > 1) {
            throw RametException.invalid("name one VM, not " + String.join(" and ", named));
        }
        return vms.get(named.getFirst());
    }
}
