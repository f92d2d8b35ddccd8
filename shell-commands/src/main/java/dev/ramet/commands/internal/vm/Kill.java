package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Send a signal to the workload.", footer = "  ramet kill -s HUP web")
public final class Kill extends EachVm {
    @Option(
            names = {"-s", "--signal"},
            paramLabel = "SIG",
            description = "A name or number (default: KILL).")
    private String signal = "KILL";

    @Override
    boolean appliesTo(VmInfo.Status status) {
        return status == VmInfo.Status.RUNNING;
    }

    @Override
    void act(Vm vm, Invocation invocation) {
        vm.signal(Signals.parse(signal));
    }
}
