package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import picocli.CommandLine.Command;

@Command(description = "Boot a VM that has exited, with the disk it had.", footer = "  ramet start db")
public final class Start extends EachVm {
    @Override
    boolean appliesTo(VmInfo.Status status) {
        return status == VmInfo.Status.CREATED || status == VmInfo.Status.EXITED;
    }

    @Override
    void act(Vm vm, Invocation invocation) {
        if (vm.info().status() == VmInfo.Status.PAUSED) {
            throw RametException.conflict("the VM " + vm.info().name() + " is paused; use \"ramet unpause\"");
        }
        vm.start(invocation.progress());
        Port.noteOwnAddress(vm.spec().ports(), vm.info(), invocation.progress());
    }
}
