package dev.ramet.core.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.Order;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.core.internal.link.Requests;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The orders that wait for the host's next turn, as {@code agent/exact/protocol.h} has them. */
final class Orders {
    private static final int PIECE_BYTES = 1 << 20;
    private static final int HEAD_BYTES = 1 + Integer.BYTES;

    /** What ext4 keeps back for its own needs, even from root. A disk is full when that is all of it. */
    private static final int USUAL_RESERVE_BLOCKS = 256;

    private enum Kind {
        WAKE,
        PUT,
        LOAD_MODULE,
        ADD_PARTITION,
        SET_DISK,
        OPEN_WORLD,
        START,
        EXEC,
        INPUT,
        CLOSE_INPUT,
        RESIZE,
        DROP,
        DNS_ANSWER,
        CONDITION,
        UNPLUG,
        KILL,
        RESEED,
        PERTURB,
        HOLD_THREAD,
        OFFSET_CLOCK
    }

    private final Blueprint blueprint;
    private final Deque<Struct> waiting = new ArrayDeque<>();

    Orders(Blueprint blueprint) {
        this.blueprint = blueprint;
    }

    Orders copy() {
        Orders copy = new Orders(blueprint);
        copy.waiting.addAll(waiting);
        return copy;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** As many as fit. If some are left, the guest hands the turn back at once. */
    ByteBuffer takeTurn(long wakeNanos) {
        Struct turn = new Struct();
        int room = Lockstepping.MAX_TURN_BYTES - HEAD_BYTES - Long.BYTES;
        while (!waiting.isEmpty() && turn.size() + waiting.getFirst().size() <= room) {
            turn.then(waiting.removeFirst());
        }
        return turn.then(framed(Kind.WAKE, new Struct().u64(waiting.isEmpty() ? Math.max(1, wakeNanos) : 1)))
                .toBuffer();
    }

    void add(Order order) {
        switch (order) {
            case Order.Start(String name, boolean first) -> start(blueprint.service(name), first);
            case Order.Kill(String name) -> add(Kind.KILL, numberOf(name));
            case Order.CutPower(String name) -> {
                // Frozen, it sees nothing of what follows.
                add(new Order.Pause(name, true));
                add(Kind.UNPLUG, numberOf(name));
                add(new Order.SetDisks(name, Order.DiskState.FAILING));
                add(new Order.Kill(name));
            }
            case Order.Pause(String name, boolean paused) ->
                write(blueprint.service(name).cgroup() + "cgroup.freeze", paused ? "1" : "0");
            case Order.SetDisks(String name, Order.DiskState state) ->
                blueprint.service(name).disks().forEach(disk -> setDisk(disk.number(), state, disk.bytes()));
            case Order.SetLink(String one, String other, LinkCondition condition) -> {
                setLink(blueprint.service(one), blueprint.service(other), condition);
                setLink(blueprint.service(other), blueprint.service(one), condition);
            }
            case Order.OffsetClock(String name, Duration offset) ->
                add(Kind.OFFSET_CLOCK, numberOf(name).u64(offset.toNanos()));
            case Order.HoldThread(String name, Duration after) ->
                add(Kind.HOLD_THREAD, numberOf(name).u64(after.toNanos()));
            case Order.Perturb(long seed, Duration longest, Set<String> spared) -> {
                int mask = spared.stream()
                        .mapToInt(name -> 1 << blueprint.service(name).number())
                        .sum();
                add(Kind.PERTURB, new Struct().u64(seed).u64(longest.toNanos()).u32(mask));
            }
            case Order.Reseed(long seed) ->
                add(Kind.RESEED, new Struct().u64(seed).bytes(new byte[56]));
            case Order.Exec(int channel, String name, ProcessSpec process) ->
                exec(channel, blueprint.service(name), process);
            case Order.Input(int channel, ByteBuffer bytes) ->
                inPieces(
                        bytes,
                        (_, piece) -> add(Kind.INPUT, new Struct().u32(channel).bytes(piece)));
            case Order.CloseInput(int channel) -> add(Kind.CLOSE_INPUT, new Struct().u32(channel));
            case Order.Resize(int channel, TerminalSize size) ->
                add(Kind.RESIZE, new Struct().u32(channel).u32(size.rows()).u32(size.columns()));
            case Order.Drop(int channel) -> add(Kind.DROP, new Struct().u32(channel));
        }
    }

    void put(Draft.GuestFile file, long offset) {
        inPieces(
                file.content(),
                (start, piece) -> add(
                        Kind.PUT,
                        new Struct()
                                .text(file.path())
                                .u32(file.mode())
                                .u32((int) file.uid())
                                .u32((int) file.gid())
                                .u64(offset + start)
                                .bytes(piece)));
    }

    void write(String path, String content) {
        put(Draft.GuestFile.of(path, content), 0);
    }

    void loadModule(ByteBuffer module, String parameters) {
        put(new Draft.GuestFile("/module", module, 0600, 0, 0), 0);
        add(Kind.LOAD_MODULE, new Struct().text("/module").text(parameters));
    }

    void addTier(int tier, long start, long bytes) {
        add(Kind.ADD_PARTITION, new Struct().u32(tier + 1).u64(start).u64(bytes));
    }

    void setDisk(int number, Order.DiskState state, long bytes) {
        add(
                Kind.SET_DISK,
                new Struct()
                        .u32(number)
                        .u8(state == Order.DiskState.FAILING ? 0 : 1)
                        .u64(
                                state == Order.DiskState.FULL
                                        ? bytes / SparseFiles.PAGE_BYTES - 1
                                        : USUAL_RESERVE_BLOCKS));
    }

    void openWorld(List<Integer> ports) {
        add(
                Kind.OPEN_WORLD,
                Identity.interfaces(Blueprint.wiringOf(List.of(Blueprint.WORLD)))
                        .numbers(ports));
    }

    void answerQuery(Subnet asker, int port, ByteBuffer answer) {
        add(Kind.DNS_ANSWER, new Struct().bytes(asker.bytes()).u32(port).bytes(answer));
    }

    private void start(Blueprint.Service service, boolean first) {
        VmSpec vm = service.vm();
        ProcessSpec main = vm.workload().process();
        add(new Order.Pause(service.name(), false));
        add(new Order.SetDisks(service.name(), Order.DiskState.SOUND));
        Struct container = new Struct()
                .text(service.folder())
                .text(vm.hostname())
                .text(service.disks().getFirst().device())
                .texts(service.tiers().stream()
                        .map(tier -> "/dev/pmem0p" + (tier + 1))
                        .toList())
                .texts(new TreeMap<>(vm.security().sysctls())
                        .entrySet().stream()
                                .flatMap(sysctl ->
                                        Stream.of("/proc/sys/" + sysctl.getKey().replace('.', '/'), sysctl.getValue()))
                                .toList())
                .u8(vm.security().readOnlyRoot() ? 1 : 0)
                .u32(service.mounts().size());
        for (int number = 0; number < service.mounts().size(); number++) {
            Blueprint.Placement placement = service.mounts().get(number);
            container.then(Requests.mount(number, placement.mount(), placement.how(), main.user(), first));
        }
        add(
                Kind.START,
                new Struct()
                        .u32(service.number())
                        .u8(service.number())
                        .then(Identity.interfaces(service.wiring()))
                        .u32(container.size())
                        .then(container)
                        .u64(vm.security().capabilityMask())
                        .then(Requests.workload(SpecResolver.onHost(vm.hostname(), main, main), vm)));
    }

    private void exec(int channel, Blueprint.Service service, ProcessSpec asked) {
        VmSpec vm = service.vm();
        ProcessSpec process = SpecResolver.onHost(vm.hostname(), vm.workload().process(), asked);
        add(
                Kind.EXEC,
                new Struct()
                        .u32(channel)
                        .u8(service.number())
                        .u64(vm.security().capabilityMask())
                        .then(Requests.exec(0, process, false, vm)));
    }

    @SuppressWarnings("EnumOrdinal")
    private void setLink(Blueprint.Service sender, Blueprint.Service receiver, LinkCondition condition) {
        for (GuestInterface own : sender.interfaces()) {
            receiver.addressOn(own)
                    .ifPresent(address -> add(
                            Kind.CONDITION,
                            new Struct()
                                    .bytes(own.address().bytes())
                                    .u32((int) condition.delay().toMillis())
                                    .u32(condition.bytesPerSecond())
                                    .u32(condition.breakage().ordinal())
                                    .bytes(address.bytes())));
        }
    }

    private Struct numberOf(String service) {
        return new Struct().u8(blueprint.service(service).number());
    }

    /** There is one piece even of nothing. */
    private static void inPieces(ByteBuffer bytes, BiConsumer<Integer, ByteBuffer> use) {
        for (int start = 0; start == 0 || start < bytes.remaining(); start += PIECE_BYTES) {
            use.accept(start, bytes.slice(bytes.position() + start, Math.min(PIECE_BYTES, bytes.remaining() - start)));
        }
    }

    private void add(Kind kind, Struct fields) {
        if (fields.size() > Lockstepping.MAX_TURN_BYTES - PIECE_BYTES) {
            throw RametException.invalid("a service's command and mounts are too long for an exact run");
        }
        waiting.add(framed(kind, fields));
    }

    @SuppressWarnings("EnumOrdinal")
    private static Struct framed(Kind kind, Struct fields) {
        return new Struct().u8(kind.ordinal()).u32(fields.size()).then(fields);
    }
}
