package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import picocli.CommandLine.Command;

@Command(description = "Let a paused VM run on, with its clock set right.", footer = "  ramet unpause db")
public final class Unpause extends EachVm {
    @Override
    boolean appliesTo(VmInfo.Status status) {
        return status == VmInfo.Status.PAUSED;
    }

    @Override
    void act(Vm vm, Invocation invocation) {
        vm.unpause();
    }
}
