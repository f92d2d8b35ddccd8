package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Balloon;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Show a VM's balloon, or set how much it takes from the guest.",
        footer = {"  ramet balloon db", "  ramet balloon db 256"})
public final class BalloonCommand implements Verb {
    @Mixin
    private VmOptions options = new VmOptions();

    @Parameters(arity = "0..2", paramLabel = "VM [MIB]", description = "A name or id, and the new target.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Balloon call(Invocation invocation) {
        Vms vms = invocation.services().vms();
        List<String> words = options.all(vms, arguments);
        Vm vm = vms.get(words.getFirst());
        if (words.size() == 1) {
            return vm.balloon();
        }
        if (words.size() > 2 || !words.getLast().matches("[0-9]{1,9}")) {
            throw RametException.invalid("give the balloon's target as one number of MiB, not "
                    + String.join(" ", words.subList(1, words.size())));
        }
        return vm.setBalloon(Integer.parseInt(words.getLast()));
    }
}
