package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.support.Patience;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** The balloon of a VM whose VMM runs. The caller holds the VM's turn, so no change falls inside a snapshot. */
record BalloonDevice(Ballooning hypervisor, MachineSpec spec, long pid) {
    /** What a guest's kernel needs to go on. */
    static final int RESERVE_MIB = 64;

    private static final Duration POLL = Duration.ofMillis(20);

    static void requireRoom(int targetMib, int memoryMib) {
        if (targetMib < 0 || targetMib > memoryMib - RESERVE_MIB) {
            throw new RametException("the balloon of a VM of %d MiB can take from 0 to %d MiB"
                    .formatted(memoryMib, memoryMib - RESERVE_MIB));
        }
    }

    int actualMib() {
        return hypervisor.balloonMib(spec, pid);
    }

    /** Returns the size reached, once that is the target or the guest has stopped coming closer. */
    int set(int targetMib) {
        hypervisor.setBalloon(spec, pid, targetMib);
        int actual = actualMib();
        int closest = Integer.MAX_VALUE;
        for (long deadline = 0; actual != targetMib; actual = actualMib()) {
            if (Math.abs(actual - targetMib) < closest) {
                closest = Math.abs(actual - targetMib);
                deadline = System.nanoTime() + Patience.seconds(3).toNanos();
            } else if (System.nanoTime() > deadline) {
                break;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return actual;
    }
}
