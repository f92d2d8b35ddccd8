package dev.ramet.core.internal.launch;

import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.support.Timeouts;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** The balloon of a VM whose VMM runs. The caller holds the VM's turn, so no change falls inside a snapshot. */
public record BalloonDevice(Ballooning hypervisor, MachineSpec spec, long pid) {
    private static final Duration POLL = Duration.ofMillis(20);

    public int actualMib() {
        return hypervisor.balloonMib(spec, pid);
    }

    /** Returns the size reached, once that is the target or the guest has stopped coming closer. */
    public int set(int targetMib) {
        hypervisor.setBalloon(spec, pid, targetMib);
        int actual = actualMib();
        int closest = Integer.MAX_VALUE;
        for (long deadline = 0; actual != targetMib; actual = actualMib()) {
            if (Math.abs(actual - targetMib) < closest) {
                closest = Math.abs(actual - targetMib);
                deadline = System.nanoTime() + Timeouts.seconds(3).toNanos();
            } else if (System.nanoTime() > deadline) {
                break;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return actual;
    }
}
