package dev.ramet.api.exact;

import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;

/** What an exact machine can be told. A channel is a command in a service, or a connection to the fake world. */
public sealed interface Order {
    /** Of a service that is not running. Only its first start fills its volumes from the image. */
    record Start(String service, boolean first) implements Order {}

    /** Kills all its processes. What they have written is kept. */
    record Kill(String service) implements Order {}

    /** Takes it off the network and its disks away, and then kills it. */
    record CutPower(String service) implements Order {}

    record Pause(String service, boolean paused) implements Order {}

    /** Of the disks that it alone has. A start makes them sound. */
    record SetDisks(String service, DiskState state) implements Order {}

    /** How a disk answers. */
    enum DiskState {
        SOUND,
        FAILING,
        FULL
    }

    /** In both directions. */
    record SetLink(String service, String other, LinkCondition condition) implements Order {}

    record OffsetClock(String service, Duration offset) implements Order {}

    /** Stops the thread that runs once the service has used this much processor time. Zero lets it go. */
    record HoldThread(String service, Duration after) implements Order {}

    /** Stalls running threads, at points and for times that the seed chooses, most densely at first. The spared services are left alone. */
    record Perturb(long seed, Duration longestStall, Set<String> spared) implements Order {
        public static final Perturb NONE = new Perturb(0, Duration.ZERO, Set.of());
    }

    /** Of the kernel's random generator. */
    record Reseed(long seed) implements Order {}

    /** What the process leaves empty comes from the service's main command. */
    record Exec(int channel, String service, ProcessSpec process) implements Order {}

    record Input(int channel, ByteBuffer bytes) implements Order {}

    record CloseInput(int channel) implements Order {}

    record Resize(int channel, TerminalSize size) implements Order {}

    /** Kills the command or closes the connection. Nothing more is heard of it. */
    record Drop(int channel) implements Order {}
}
