package dev.ramet.core.internal.device;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestCommand;
import java.util.List;
import java.util.stream.Stream;

/** The steps of the driver disk in a guest. They run outside the container, and while its workload is frozen too. */
public record GuestDriver(Agent agent) {
    /** A scrub, or moving a GPU's memory, takes longer than a request. */
    private static final int TIMEOUT = 5;

    public void load(String drive) {
        run(
                "mounting the GPU driver",
                List.of("/bin/sh", "-c", "mkdir -p /driver && mount -t squashfs -o ro " + drive + " /driver"));
        step("load", List.of());
    }

    /** Waits until the devices work, and makes the container's edits. Returns the variables among them. */
    public List<String> attach(List<PciDevice> devices) {
        Stream<String> seconds = Stream.of("" + agent.timeout().toSeconds());
        ContainerEdits edits = ContainerEdits.parse(step(
                "attach",
                Stream.concat(seconds, devices.stream().map(PciDevice::model)).toList()));
        edits.exposures().forEach(file -> agent.expose(file.source(), file.target(), file.writable()));
        return edits.environment();
    }

    public void scrub() {
        step("scrub", List.of());
    }

    /** Like {@link #resume}, it needs the workload's own threads, and so the workload must not be frozen. */
    public void park() {
        step("park", List.of());
    }

    public void resume() {
        step("resume", List.of());
    }

    private byte[] step(String name, List<String> arguments) {
        byte[] printed = run(
                "the GPU driver's step " + name,
                Stream.concat(Stream.of("/driver/step", name), arguments.stream())
                        .toList());
        Trace.mark("GPU driver: " + name);
        return printed;
    }

    private byte[] run(String what, List<String> command) {
        try {
            return GuestCommand.finish(
                    agent.execUnfrozen(command), what, agent.timeout().multipliedBy(TIMEOUT));
        } catch (StartFailure e) {
            // Its status would be taken for the workload's.
            throw new RametException(what + " failed: " + e.getMessage(), e);
        }
    }
}
