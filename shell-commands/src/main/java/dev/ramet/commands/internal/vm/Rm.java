package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.Invocation;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Delete VMs, with their disks and logs.", footer = "  ramet rm -f db")
public final class Rm extends EachVm {
    @Option(
            names = {"-f", "--force"},
            description = "Stop a running VM first.")
    private boolean force;

    @Option(
            names = {"-t", "--time"},
            paramLabel = "SECS",
            converter = Values.Seconds.class,
            description = "With -f, the grace period (default: 10).")
    private Duration grace = Duration.ofSeconds(10);

    @Override
    boolean appliesTo(VmInfo.Status status) {
        return true;
    }

    @Override
    void act(Vm vm, Invocation invocation) {
        if (force) {
            vm.forceRemove(grace);
        } else {
            vm.remove();
        }
    }
}
