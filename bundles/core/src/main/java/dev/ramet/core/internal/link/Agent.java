package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Share;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What can be asked of a guest's agent. */
public final class Agent {
    /** The container's cgroup, as the guest sees it. */
    public static final String CGROUP = "/sys/fs/cgroup/workload/";

    private static final int MODULE_PIECE_BYTES = 256 * 1024;

    private static final int HAS_RESTORE_HOOKS = 8;
    private static final int HAS_STALE_TRUST = 16;
    private static final int MOUNT_SEAL_ROOT = 128;

    /** A number that none of the user's mounts has. */
    private static final int SHM_MOUNT = 1000;

    private final GuestLink link;
    private final Supplier<VmSpec> spec;
    private final Duration timeout;
    private final Map<Integer, KeptOutput> keptOutputs = new HashMap<>();
    private volatile boolean isRecent;
    private volatile boolean hasRestoreHooks;
    private volatile boolean preparedForClones;

    /** For a guest that is no VM's. */
    public Agent(GuestLink link, Duration timeout) {
        this(link, timeout, () -> VmSpec.of("", ProcessSpec.of(List.of())));
    }

    /** The spec is asked for each command, since a spare gets another. */
    public Agent(GuestLink link, Duration timeout, Supplier<VmSpec> spec) {
        this.spec = spec;
        this.link = link;
        this.timeout = timeout;
    }

    public GuestLink link() {
        return link;
    }

    public Duration timeout() {
        return timeout;
    }

    /** Whether the image has hooks of its own, as the latest restore reported. */
    public boolean hasRestoreHooks() {
        return hasRestoreHooks;
    }

    /** Gives a freshly booted guest its identity, network and writable disk. */
    public void configure(Identity identity) {
        traced("configure the guest", FrameType.CONFIGURE, identity.fields());
    }

    /** Mounts the image under the writable disk. Until then, a snapshot of the guest suits every image. */
    public void mountImage(Path vmFolder) {
        traced(
                "mount the image",
                FrameType.MOUNT_IMAGE,
                new Struct()
                        .u8(new ImageFiles(vmFolder).upperTierCount())
                        .u8(new Drives(vmFolder, List.of()).secondTierLetter()));
    }

    /** Makes the container ahead of its command. */
    public void prepareContainer(boolean privileged) {
        prepareContainer(privileged, SecuritySpec.DEFAULTS);
    }

    public void prepareContainer(boolean privileged, SecuritySpec security) {
        link.request(
                FrameType.PREPARE,
                new Struct().u8(privileged ? Requests.PRIVILEGED : 0).u64(security.capabilityMask()),
                timeout.multipliedBy(2));
        if (security.shmBytes() > 0) {
            Struct shm = new Struct()
                    .u32(SHM_MOUNT)
                    .u8(0)
                    .text("tmpfs")
                    .text("shm")
                    .text("mode=1777,size=" + security.shmBytes());
            link.request(FrameType.MOUNT, shm.text("/dev/shm").text(""), timeout);
        }
        Map<String, String> files = Requests.cgroupFiles(CGROUP, security.quota());
        security.sysctls().forEach((name, value) -> files.put("/proc/sys/" + name.replace('.', '/'), value));
        write(files);
    }

    /** Sets those limits of the container's cgroup that are given. */
    public void limit(Quota quota) {
        write(Requests.cgroupFiles(CGROUP, quota));
    }

    private void write(Map<String, String> files) {
        if (!files.isEmpty()) {
            Struct settings = new Struct();
            files.forEach((path, value) -> settings.text(path).text(value));
            link.request(FrameType.SET_SYSCTLS, settings, timeout);
        }
    }

    /** Starts systemd from the guest's system drive, and waits until it has settled. */
    public void bootSystem(Duration limit) {
        link.request(FrameType.BOOT_SYSTEM, new Struct(), limit);
    }

    public void loadModule(Path module) {
        try {
            byte[] content = Files.readAllBytes(module);
            for (int offset = 0; offset < content.length; offset += MODULE_PIECE_BYTES) {
                int length = Math.min(MODULE_PIECE_BYTES, content.length - offset);
                Struct piece = new Struct().u64(offset).u64(content.length).bytes(content, offset, length);
                link.request(FrameType.LOAD_MODULE, piece, timeout);
            }
        } catch (IOException e) {
            throw RametException.cannot("read a module of the guest's kernel", e);
        }
    }

    /** The user owns a new volume whose place the image does not have. */
    public void mount(int number, MountSpec mount, Share.InGuest how, String user, boolean firstStart) {
        link.request(FrameType.MOUNT, Requests.mount(number, mount, how, user, firstStart), timeout.multipliedBy(5));
    }

    /** Writes the files that make the container's programs trust these too. It may read the container's mounts. */
    public void trust(Trust trust) {
        link.request(FrameType.TRUST, trust.fields(), timeout.multipliedBy(2));
        Trace.mark("add the authorities");
    }

    /** Starts a VM's workload in the container that has been prepared, and has its mounts. */
    public GuestChannel startWorkload(VmRecord vm) {
        if (vm.spec().security().readOnlyRoot()) {
            String directory = SpecResolver.main(vm).workingDirectory();
            Struct root =
                    new Struct().u32(0).u8(MOUNT_SEAL_ROOT).text("").text("").text("");
            link.request(FrameType.MOUNT, root.text(directory).text(""), timeout);
        }
        return startWorkload(SpecResolver.main(vm), vm.boot().logStart());
    }

    public ShareLink share(int number) {
        return new ShareChannel(this, number);
    }

    /** Makes a restored guest unique, and only then lets its workload run. */
    public void restore(Identity identity) {
        makeUnique(FrameType.RESTORE, identity);
    }

    /** The same again, for a guest that has waited in a pool. It keeps what its workload has printed. */
    public void renew(Identity identity) {
        makeUnique(FrameType.RENEW, identity);
    }

    /** The answer names the SSH host keys and authorities that the guest still has from its source, and waits for. */
    private void makeUnique(FrameType type, Identity identity) {
        int inherited = traced("make the guest unique", type, identity.fields());
        hasRestoreHooks = (inherited & HAS_RESTORE_HOOKS) != 0;
        Optional<Trust> renewed = identity.trust().filter(_ -> (inherited & HAS_STALE_TRUST) != 0);
        renewed.ifPresent(this::trust);
        Struct files = new Struct();
        for (HostKey.Type key : HostKey.Type.values()) {
            if ((inherited & 1 << key.bit) != 0) {
                HostKey fresh = HostKey.next(key);
                files.text(key.path())
                        .text(fresh.privateFile())
                        .text(key.path() + ".pub")
                        .text(fresh.publicFile());
            }
        }
        if (files.size() > 0) {
            link.request(FrameType.REPLACE_HOST_KEYS, files, timeout);
            Trace.mark("replace the SSH host keys");
        } else if (renewed.isPresent()) {
            thaw();
        }
    }

    /** Gives a restored guest its addresses ahead of {@link #renew}. Its workload stays frozen. */
    public void readdress(Wiring wiring) {
        link.request(FrameType.READDRESS, Identity.network(wiring), timeout);
    }

    /** Takes the guest through the start and the end of a workload, with none of the image's code. */
    public void rehearseWorkload(ProcessSpec process) {
        rehearse(GuestChannel.MAIN, Requests.KIND_MAIN, process);
    }

    /** Likewise for another command in the container. */
    public void rehearseExec(ProcessSpec process) {
        rehearse(newId(Vm.Place.CONTAINER), Requests.KIND_EXEC, process);
    }

    public void freeze() {
        preparedForClones = false;
        link.request(FrameType.FREEZE, new Struct(), timeout);
    }

    /**
     * Has the frozen guest find what each clone must renew: random generators, and connections to the outside. It reads
     * all the memory that the workload has written.
     */
    public void prepareClones() {
        requestIfKnown(FrameType.PREPARE_CLONES, new Struct(), timeout.multipliedBy(10));
        preparedForClones = true;
    }

    /** Whether {@link #prepareClones} has been called since the workload was last frozen. */
    public boolean isPreparedForClones() {
        return preparedForClones;
    }

    /** Tells a guest, ahead of {@link #restore}, which of its peers are restored together with it. */
    public void keepConnectionsTo(List<Subnet> addresses) {
        Struct fields = new Struct();
        addresses.forEach(address -> fields.bytes(address.bytes()));
        requestIfKnown(FrameType.KEEP_CONNECTIONS, fields, timeout);
    }

    /** Sets the clock, which stood still with the VM, and lets the workload run. */
    public void thaw() {
        thaw(Duration.ZERO);
    }

    public void thaw(Duration clockOffset) {
        link.request(FrameType.THAW, Identity.clock(clockOffset), timeout);
    }

    /** Makes the disk consistent, and keeps it so until the workload is thawed. */
    public void freezeDisk() {
        link.request(FrameType.FREEZE_DISK, new Struct(), timeout.multipliedBy(5));
    }

    /** Replaces the SSH host keys on a disk that was another machine's. Does nothing a second time. */
    public void renewKeys(String machineId) {
        link.request(FrameType.RENEW_KEYS, new Struct().text(machineId), timeout.multipliedBy(5));
    }

    /**
     * Has the agent wipe its buffers, for a guest that is about to be exported. The guest's kernel receives into a ring of
     * up to 4 MiB, where a short read leaves the rest of a page as it was. So zeros are sent around that ring three times.
     */
    public void forget() {
        for (int request = 0; request < 4; request++) {
            requestIfKnown(FrameType.FORGET, new Struct().bytes(new byte[3 << 20]), timeout);
        }
    }

    /** Unpacks the archive on its input into a folder of the guest's own, even while the workload is frozen. */
    public GuestChannel unpackUnfrozen(String folder) {
        return builtInUnfrozen(List.of("unpack", folder, "into", "0:0"), true);
    }

    /** Runs one of the agent's own commands outside the container, and outside what is frozen with the workload. */
    public GuestChannel builtInUnfrozen(List<String> arguments, boolean input) {
        ProcessSpec process = new ProcessSpec(arguments, List.of(), "/", "0:0", null, input, true);
        return open(
                        newId(Vm.Place.VM),
                        Offsets.START,
                        Requests.command(Requests.KIND_UNFROZEN, Requests.BUILT_IN, process))
                .awaitStart();
    }

    public void syncDisks() {
        link.request(FrameType.SYNC, new Struct(), timeout.multipliedBy(5));
    }

    /** Creates the container. Its output is counted on from the given offsets. */
    public GuestChannel startWorkload(ProcessSpec process, Offsets from) {
        return open(GuestChannel.MAIN, from, Requests.workload(process, spec.get()))
                .awaitStart();
    }

    public GuestChannel exec(ProcessSpec process, Vm.Place place, boolean detached) {
        int flags = detached ? Requests.DETACHED : 0;
        return open(
                        newId(place),
                        Offsets.START,
                        place == Vm.Place.VM
                                ? Requests.command(Requests.KIND_VM_EXEC, flags, process)
                                : execFields(flags, process))
                .awaitStart();
    }

    /** Runs a command of Ramet's own in the container. If it is closed early, even the daemons that it started die. */
    public GuestChannel execContained(ProcessSpec process) {
        return open(newId(Vm.Place.CONTAINER), Offsets.START, Requests.exec(0, process, true, spec.get()))
                .awaitStart();
    }

    /** Runs a command as root, outside the container and outside what is frozen with the workload. */
    public GuestChannel execUnfrozen(List<String> arguments) {
        ProcessSpec process = new ProcessSpec(arguments, List.of("PATH=/bin"), "/", "0:0", null, false, true);
        return open(newId(Vm.Place.VM), Offsets.START, Requests.command(Requests.KIND_UNFROZEN, 0, process))
                .awaitStart();
    }

    /** Shows the container a file, folder or device node of the guest. Does nothing if it is there already. */
    public void expose(String source, String target, boolean writable) {
        link.request(FrameType.EXPOSE, new Struct().text(source).text(target).u8(writable ? 1 : 0), timeout);
    }

    /** Runs one of the agent's own commands in the container, as root. */
    public GuestChannel builtIn(List<String> arguments, boolean input) {
        return builtIn(new ProcessSpec(arguments, List.of(), "/", "0:0", null, input, true));
    }

    public GuestChannel builtIn(ProcessSpec process) {
        return open(
                        newId(Vm.Place.CONTAINER),
                        Offsets.START,
                        Requests.command(Requests.KIND_EXEC, Requests.BUILT_IN, process))
                .awaitStart();
    }

    /** The same, confined as a user's command is. */
    GuestChannel builtInAsUser(ProcessSpec process) {
        return openInContainer(execFields(Requests.BUILT_IN, process)).awaitStart();
    }

    Struct execFields(int flags, ProcessSpec process) {
        return Requests.exec(flags, process, false, spec.get());
    }

    GuestChannel openInContainer(Struct opening) {
        return open(newId(Vm.Place.CONTAINER), Offsets.START, opening);
    }

    /** Those kept commands that have readers, by their pids. It is its own lock. */
    Map<Integer, KeptOutput> keptOutputs() {
        return keptOutputs;
    }

    /** Refuses an agent from before kept commands, which would take the newer kinds of channel for commands. */
    void requireRecent(String ability) {
        if (!isRecent && !requestIfKnown(FrameType.DESCRIBE_KEPT, new Struct().u32(Integer.MAX_VALUE), timeout)) {
            throw RametException.unsupported("this VM's agent is too old to " + ability
                    + "; restart the VM, and take any snapshot that it came from again");
        }
        isRecent = true;
    }

    GuestChannel dial(int port) {
        return open(
                        newId(Vm.Place.VM),
                        Offsets.START,
                        new Struct().u8(Requests.KIND_DIAL).u32(port))
                .awaitStart();
    }

    GuestChannel accept(int port) {
        return open(
                newId(Vm.Place.VM),
                Offsets.START,
                new Struct().u8(Requests.KIND_ACCEPT).u8(0).u32(port));
    }

    /** Connects to a TCP port on the guest's loopback. */
    public GuestChannel connect(int port) {
        return open(
                        newId(Vm.Place.VM),
                        Offsets.START,
                        new Struct().u8(Requests.KIND_TCP).u8(0).u32(port))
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
                    .forEach(id -> link.send(new Frame(FrameType.CLOSE, id, new Struct())));
        }
    }

    /** Once the container has ended: collects the last output and the status of the commands that died with it. */
    public void drainExecs() {
        link.channels().stream().filter(channel -> channel.id() < 0).forEach(channel -> channel.drain(timeout));
    }

    /** A snapshot holds the agent that it was taken with, and an older one does without. Returns whether it knew. */
    private boolean requestIfKnown(FrameType type, Struct fields, Duration limit) {
        try {
            link.request(type, fields, limit);
            return true;
        } catch (RametException e) {
            if (!String.valueOf(e.getMessage()).contains("agent is too old for request " + type.code)) {
                throw e;
            }
            return false;
        }
    }

    private int traced(String phase, FrameType type, Struct fields) {
        GuestLink.Reply reply = link.request(type, fields, timeout);
        if (Trace.isOn()) {
            Trace.mark(phase, Phases.read(reply.rest()));
        }
        return reply.value();
    }

    /** What keeps it from starting would keep the real command too, which then reports it. */
    private void rehearse(long id, int kind, ProcessSpec process) {
        try (GuestChannel channel = open(id, Offsets.START, Requests.command(kind, Requests.REHEARSAL, process))) {
            channel.drain(timeout);
        }
    }

    /** Random, so that daemons need not agree on a counter. Commands in the container have the negative ids. */
    private static long newId(Vm.Place place) {
        long id = ThreadLocalRandom.current().nextLong(GuestChannel.MAIN + 1, Long.MAX_VALUE);
        return place == Vm.Place.CONTAINER ? -id : id;
    }

    private GuestChannel open(long id, Offsets from, @Nullable Struct opening) {
        GuestChannel channel = new GuestChannel(link, id, from, opening, timeout);
        link.add(channel);
        return channel;
    }
}
