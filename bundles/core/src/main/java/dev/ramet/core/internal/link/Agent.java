package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.network.Wiring;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What can be asked of a guest's agent. */
public record Agent(GuestLink link, Duration timeout) {
    /** Linux allows a command's arguments and variables 2 MiB by default. */
    private static final int MAX_COMMAND_BYTES = 2 << 20;

    private static final int KIND_MAIN = 0;
    private static final int KIND_EXEC = 1;
    private static final int KIND_VM_EXEC = 2;
    private static final int KIND_TCP = 3;
    private static final int TERMINAL = 1;
    private static final int INPUT = 2;
    private static final int PRIVILEGED = 4;
    private static final int DETACHED = 8;
    private static final int MAKE_DIRECTORY = 16;
    private static final int TRACE = 32;
    private static final int REHEARSAL = 64;

    /** Gives a freshly booted guest its identity, network and writable disk. */
    public void configure(Identity identity) {
        traced("configure the guest", FrameType.CONFIGURE, identity.fields());
    }

    /** Mounts the image under the writable disk. Until then, a snapshot of the guest suits every image. */
    public void mountImage() {
        traced("mount the image", FrameType.MOUNT_IMAGE, new Fields());
    }

    /** Makes the container ahead of its command. */
    public void prepareContainer() {
        link.request(FrameType.PREPARE, new Fields(), timeout);
    }

    /** Makes a restored guest unique, and only then lets its workload run. */
    public void restore(Identity identity) {
        traced("make the guest unique", FrameType.RESTORE, identity.fields());
    }

    /** The same again, for a guest that has waited in a pool. It keeps what its workload has printed. */
    public void renew(Identity identity) {
        traced("make the guest unique", FrameType.RENEW, identity.fields());
    }

    /** Gives a restored guest its addresses ahead of {@link #renew}. Its workload stays frozen. */
    public void readdress(Wiring wiring) {
        link.request(FrameType.READDRESS, Identity.network(wiring), timeout);
    }

    /** Takes the guest through the start and the end of a workload, with none of the image's code. */
    public void rehearseWorkload(ProcessSpec process) {
        rehearse(GuestChannel.MAIN, KIND_MAIN, process);
    }

    /** Likewise for another command in the container. */
    public void rehearseExec(ProcessSpec process) {
        rehearse(newId(Vm.Place.CONTAINER), KIND_EXEC, process);
    }

    public void freeze() {
        link.request(FrameType.FREEZE, new Fields(), timeout);
    }

    /** Sets the clock, which stood still with the VM, and lets the workload run. */
    public void thaw() {
        link.request(FrameType.THAW, Identity.clock(), timeout);
    }

    /** Makes the disk consistent, and keeps it so until the workload is thawed. */
    public void freezeDisk() {
        link.request(FrameType.FREEZE_DISK, new Fields(), timeout.multipliedBy(5));
    }

    /** Replaces the SSH host keys on a disk that was another machine's. Does nothing a second time. */
    public void renewKeys(String machineId) {
        link.request(FrameType.RENEW_KEYS, new Fields().text(machineId), timeout.multipliedBy(5));
    }

    public void syncDisks() {
        link.request(FrameType.SYNC, new Fields(), timeout.multipliedBy(5));
    }

    /** Creates the container. Its output is counted on from the given offsets. */
    public GuestChannel startWorkload(ProcessSpec process, boolean makeDirectory, Offsets from) {
        return open(GuestChannel.MAIN, from, command(KIND_MAIN, makeDirectory ? MAKE_DIRECTORY : 0, process))
                .awaitStart();
    }

    public GuestChannel exec(ProcessSpec process, Vm.Place place, boolean detached) {
        int kind = place == Vm.Place.VM ? KIND_VM_EXEC : KIND_EXEC;
        return open(newId(place), Offsets.START, command(kind, detached ? DETACHED : 0, process))
                .awaitStart();
    }

    /** Connects to a TCP port on the guest's loopback. */
    public GuestChannel connect(int port) {
        return open(
                        newId(Vm.Place.VM),
                        Offsets.START,
                        new Fields().u8(KIND_TCP).u8(0).u32(port))
                .awaitStart();
    }

    public GuestChannel attach(long channel, Offsets from) {
        return open(channel, from, null);
    }

    /** Ends those of the given channels that nobody has attached to. */
    public void closeUnclaimed(Set<Long> channels) {
        synchronized (link) {
            Set<Long> claimed = link.channels().stream().map(GuestChannel::id).collect(Collectors.toSet());
            channels.stream()
                    .filter(id -> id != GuestChannel.MAIN && !claimed.contains(id))
                    .forEach(id -> link.send(new Frame(FrameType.CLOSE, id, new Fields())));
        }
    }

    /** Once the container has ended: collects the last output and the status of the commands that died with it. */
    public void drainExecs() {
        link.channels().stream().filter(channel -> channel.id() < 0).forEach(channel -> channel.drain(timeout));
    }

    private void traced(String phase, FrameType type, Fields fields) {
        GuestLink.Reply reply = link.request(type, fields, timeout);
        if (Trace.isOn()) {
            Trace.mark(phase, Phases.read(reply.rest()));
        }
    }

    /** What keeps it from starting would keep the real command too, which then reports it. */
    private void rehearse(long id, int kind, ProcessSpec process) {
        try (GuestChannel channel = open(id, Offsets.START, command(kind, REHEARSAL, process))) {
            channel.drain(timeout);
        }
    }

    /** Random, so that daemons need not agree on a counter. Commands in the container have the negative ids. */
    private static long newId(Vm.Place place) {
        long id = ThreadLocalRandom.current().nextLong(GuestChannel.MAIN + 1, Long.MAX_VALUE);
        return place == Vm.Place.CONTAINER ? -id : id;
    }

    private GuestChannel open(long id, Offsets from, @Nullable Fields opening) {
        GuestChannel channel = new GuestChannel(link, id, from, opening, timeout);
        link.add(channel);
        return channel;
    }

    private static Fields command(int kind, int flags, ProcessSpec process) {
        TerminalSize size = Objects.requireNonNullElse(process.terminal(), new TerminalSize(0, 0));
        Fields fields = new Fields()
                .u8(kind)
                .u8(flags
                        | (Trace.isOn() ? TRACE : 0)
                        | (process.terminal() != null ? TERMINAL : 0)
                        | (process.input() ? INPUT : 0)
                        | (process.privileged() ? PRIVILEGED : 0))
                .u32(size.rows())
                .u32(size.columns())
                .text(process.workingDirectory())
                .text(process.user())
                .texts(process.arguments())
                .texts(process.environment());
        if (fields.size() > MAX_COMMAND_BYTES) {
            throw new RametException("the command's arguments and variables are over the limit of 2 MiB");
        }
        return fields;
    }
}
