package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import picocli.CommandLine.Command;

@Command(description = "Stop a VM's processors.", footer = "  ramet pause db")
public final class Pause extends EachVm {
    @Override
    boolean appliesTo(VmInfo.Status status) {
        return status == VmInfo.Status.RUNNING;
    }

    @Override
    void act(Vm vm, Invocation invocation) {
        vm.pause();
    }
}
