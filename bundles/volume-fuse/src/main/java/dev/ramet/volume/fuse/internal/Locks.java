package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The guest's locks, taken on the host so that they hold against its processes and other VMs. Each owner has a descriptor. */
final class Locks implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Locks.class.getName());
    private static final int MAX_HOLDERS = 4096;
    private static final int MAX_RANGES = 1024;
    private static final int MAX_WAITING = 1024;
    private static final int IS_FLOCK = 1;

    private record Owner(Node node, long id, boolean isFlock) {}

    private record Wish(OpenFiles.Handle handle, Owner owner, OpenFile.Range range) {}

    private record Holder(long number, long handle, OpenFile file, List<OpenFile.Range> ranges) {}

    private final Map<Owner, Holder> holders = new HashMap<>();
    private final Map<Long, Wish> waiting = new LinkedHashMap<>();
    private final OpenFiles files;
    private final Journal journal;
    private final boolean readOnly;
    private long lastNumber;

    Locks(OpenFiles files, Journal journal, boolean readOnly) {
        this.files = files;
        this.journal = journal;
        this.readOnly = readOnly;
    }

    /** Takes again what an earlier server held. */
    void load() {
        Map<Long, ByteBuffer> stored = journal.take(Journal.LOCKS);
        stored.keySet().forEach(number -> journal.remove(Journal.LOCKS, number));
        for (ByteBuffer value : stored.values()) {
            try {
                OpenFiles.Handle handle = files.get(value.getLong());
                Owner owner = new Owner(handle.node, value.getLong(), value.get() != 0);
                while (value.hasRemaining()) {
                    if (!tryGrant(new Wish(
                            handle,
                            owner,
                            new OpenFile.Range(OpenFile.Lock.ofType(value.get()), value.getLong(), value.getLong())))) {
                        throw new SystemError(SystemError.EAGAIN);
                    }
                }
            } catch (SystemError e) {
                LOG.log(Level.WARNING, "a guest's lock was lost while the daemon was away: " + e.getMessage());
            }
        }
    }

    Struct test(Request request) throws SystemError {
        Wish wish = read(request);
        Holder holder = holders.get(wish.owner());
        OpenFile.Range obstacle = (holder == null ? wish.handle().file : holder.file()).obstacleTo(wish.range());
        return new Struct()
                .u64(obstacle.first())
                .u64(obstacle.last())
                .u32(obstacle.lock().type)
                .u32(0);
    }

    /** Returns false if it has to wait. */
    boolean set(Request request) throws SystemError {
        Wish wish = read(request);
        waiting.remove(request.unique);
        if (tryGrant(wish)) {
            return true;
        }
        if (request.opcode == Opcode.SETLK || waiting.size() >= MAX_WAITING) {
            throw new SystemError(request.opcode == Opcode.SETLK ? SystemError.EAGAIN : SystemError.ENOLCK);
        }
        waiting.put(request.unique, wish);
        return false;
    }

    boolean anyWaiting() {
        return !waiting.isEmpty();
    }

    /** Returns the requests that need wait no longer, each with its error or zero. */
    Map<Long, Integer> retry() {
        Map<Long, Integer> settled = new LinkedHashMap<>();
        waiting.forEach((unique, wish) -> {
            try {
                if (tryGrant(new Wish(files.get(wish.handle().number), wish.owner(), wish.range()))) {
                    settled.put(unique, 0);
                }
            } catch (SystemError e) {
                settled.put(unique, e.number());
            }
        });
        waiting.keySet().removeAll(settled.keySet());
        return settled;
    }

    boolean interrupt(long unique) {
        return waiting.remove(unique) != null;
    }

    /** A process has closed one of its descriptors of the file. */
    void flush(Node node, long owner) {
        drop(new Owner(node, owner, false));
    }

    void release(long handle) {
        holders.entrySet().stream()
                .filter(held -> held.getValue().handle() == handle)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::drop);
    }

    @Override
    public void close() {
        holders.values().forEach(holder -> holder.file().close());
    }

    private Wish read(Request request) throws SystemError {
        OpenFiles.Handle handle = files.get(request.u64());
        long owner = request.u64();
        long first = request.u64();
        long last = request.u64();
        OpenFile.Lock lock = OpenFile.Lock.ofType(request.u32());
        if (first < 0 || last < first) {
            throw new SystemError(SystemError.EINVAL);
        }
        return new Wish(
                handle,
                new Owner(handle.node, owner, (request.skip(4).u32() & IS_FLOCK) != 0),
                new OpenFile.Range(lock, first, last));
    }

    private boolean tryGrant(Wish wish) throws SystemError {
        OpenFile.Range range = wish.range();
        if (range.lock() == OpenFile.Lock.NONE && !holders.containsKey(wish.owner())) {
            return true;
        }
        Holder holder = holderFor(wish);
        List<OpenFile.Range> after = Stream.concat(
                        holder.ranges().stream().flatMap(held -> without(held, range)), Stream.of(range))
                .filter(held -> held.lock() != OpenFile.Lock.NONE)
                .toList();
        if (after.size() > MAX_RANGES) {
            throw new SystemError(SystemError.ENOLCK);
        }
        if (!(wish.owner().isFlock()
                ? holder.file().tryFlock(range.lock())
                : holder.file().tryLock(range))) {
            return false;
        }
        holders.put(wish.owner(), new Holder(holder.number(), holder.handle(), holder.file(), after));
        Struct value = new Struct()
                .u64(holder.handle())
                .u64(wish.owner().id())
                .u8(wish.owner().isFlock() ? 1 : 0);
        after.forEach(held -> value.u8(held.lock().type).u64(held.first()).u64(held.last()));
        journal.put(Journal.LOCKS, holder.number(), value);
        return true;
    }

    private Holder holderFor(Wish wish) throws SystemError {
        Holder holder = holders.get(wish.owner());
        if (holder == null) {
            if (holders.size() >= MAX_HOLDERS) {
                throw new SystemError(SystemError.ENOLCK);
            }
            holder = new Holder(++lastNumber, wish.handle().number, descriptorFor(wish), List.of());
            holders.put(wish.owner(), holder);
        }
        return holder;
    }

    /** It must be writable if its owner may ever want an exclusive range. */
    private OpenFile descriptorFor(Wish wish) throws SystemError {
        OpenFile file = wish.handle().file;
        try {
            return file.reopen(readOnly || wish.owner().isFlock() ? OpenFile.READ : OpenFile.READ_WRITE);
        } catch (SystemError e) {
            return file.reopen(wish.handle().access);
        }
    }

    private void drop(Owner owner) {
        Holder holder = holders.remove(owner);
        if (holder != null) {
            holder.file().close();
            journal.remove(Journal.LOCKS, holder.number());
        }
    }

    private static Stream<OpenFile.Range> without(OpenFile.Range held, OpenFile.Range cut) {
        Stream.Builder<OpenFile.Range> rest = Stream.builder();
        if (held.first() < cut.first()) {
            rest.add(new OpenFile.Range(held.lock(), held.first(), Math.min(held.last(), cut.first() - 1)));
        }
        if (held.last() > cut.last()) {
            rest.add(new OpenFile.Range(held.lock(), Math.max(held.first(), cut.last() + 1), held.last()));
        }
        return rest.build();
    }
}
