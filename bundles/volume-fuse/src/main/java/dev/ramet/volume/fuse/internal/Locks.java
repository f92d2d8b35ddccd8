package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.ShareSite;
import dev.ramet.linux.FileHandle;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The guest's locks, taken on the host or in the view so that they hold against everyone else there. Each owner has a descriptor.
 * For {@link SharedMemory}, the guest as a whole holds the presence byte exclusively, and its processes lock a stand-in.
 */
final class Locks implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Locks.class.getName());
    private static final int MAX_HOLDERS = 4096;
    private static final int MAX_RANGES = 1024;
    private static final int MAX_WAITING = 1024;
    private static final int IS_FLOCK = 1;
    private static final long STAND_IN_BYTE = Long.MAX_VALUE - 1;
    private static final OpenFile.Range UNLOCK_ALL = new OpenFile.Range(OpenFile.Lock.NONE, 0, Long.MAX_VALUE);

    /** The kinds of owner, by their stored numbers. */
    private static final int PROCESS = 0;

    private static final int FLOCK = 1;
    private static final int WHOLE_GUEST = 2;

    private record Owner(Node node, long id, int kind) {
        Owner wholeGuest() {
            return new Owner(node, 0, WHOLE_GUEST);
        }
    }

    private record Wish(OpenFiles.Handle handle, Owner owner, OpenFile.Range range, boolean waits) {}

    private record Holder(long number, long handle, FileHandle file, List<OpenFile.Range> ranges) {}

    private final Map<Owner, Holder> holders = new HashMap<>();
    private final Map<Long, Wish> waiting = new LinkedHashMap<>();
    private final OpenFiles files;
    private final Journal journal;
    private final Backing backing;
    private final HostChanges changes;
    private final LockKeeper keeper;
    private final boolean readOnly;
    private long lastNumber;

    Locks(ShareSite site, OpenFiles files, Journal journal, Backing backing, HostChanges changes) {
        this.files = files;
        this.journal = journal;
        this.backing = backing;
        this.changes = changes;
        keeper = new LockKeeper(site);
        readOnly = site.mount().readOnly();
    }

    /** Takes over what an earlier server held. A file whose lock is someone else's by now can no longer be used. */
    void load() {
        Map<Long, ByteBuffer> stored = journal.take(Journal.LOCKS);
        Map<Long, FileHandle> kept = journal.isNew() ? new HashMap<>() : keeper.fetch();
        lastNumber =
                Stream.concat(stored.keySet().stream(), kept.keySet().stream()).reduce(0L, Math::max);
        Map<Owner, List<Wish>> wishes = new LinkedHashMap<>();
        stored.forEach((number, value) -> {
            journal.remove(Journal.LOCKS, number);
            try {
                OpenFiles.Handle handle = files.get(value.getLong());
                Owner owner = new Owner(handle.node, value.getLong(), value.get());
                Optional.ofNullable(kept.remove(number))
                        .ifPresent(file -> holders.put(owner, new Holder(number, handle.number, file, List.of())));
                List<Wish> held = wishes.computeIfAbsent(owner, _ -> new ArrayList<>());
                while (value.hasRemaining()) {
                    held.add(new Wish(
                            handle,
                            owner,
                            new OpenFile.Range(OpenFile.Lock.ofType(value.get()), value.getLong(), value.getLong()),
                            false));
                }
            } catch (SystemError e) {
                LOG.log(Level.DEBUG, "a locked file has gone", e);
            }
        });
        kept.forEach(this::letGo);
        wishes.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparing(wish -> wish.owner().kind() != WHOLE_GUEST))
                .forEach(this::takeAgain);
        List.copyOf(holders.keySet()).forEach(this::leaveSharedMemoryIfUnused);
    }

    Struct test(Request request) throws SystemError {
        Wish wish = read(request);
        Holder holder = holders.get(wish.owner());
        FileHandle file = holder == null ? wish.handle().file : holder.file();
        boolean presence = isPresence(wish.owner(), wish.range());
        OpenFile.Range obstacle;
        if (!presence) {
            obstacle = file.obstacleTo(wish.range());
        } else if (holders.containsKey(wish.owner().wholeGuest())) {
            obstacle = at(
                    wish.range().first(),
                    file.obstacleTo(at(STAND_IN_BYTE, wish.range().lock())).lock());
        } else {
            boolean free = file.obstacleTo(at(wish.range().first(), OpenFile.Lock.EXCLUSIVE))
                            .lock()
                    == OpenFile.Lock.NONE;
            obstacle = at(wish.range().first(), free ? OpenFile.Lock.NONE : OpenFile.Lock.EXCLUSIVE);
        }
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
        if (settle(wish)) {
            return true;
        }
        if (waiting.size() >= MAX_WAITING) {
            throw new SystemError(SystemError.ENOLCK);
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
                files.get(wish.handle().number);
                if (settle(wish)) {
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
        drop(new Owner(node, owner, PROCESS));
    }

    void release(long handle) {
        holders.entrySet().stream()
                .filter(held ->
                        held.getValue().handle() == handle && held.getKey().kind() != WHOLE_GUEST)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::drop);
    }

    /** What the keeper has a descriptor of stays locked. */
    @Override
    public void close() {
        holders.values().forEach(holder -> holder.file().close());
        keeper.close();
    }

    private void takeAgain(Wish wish) {
        try {
            files.get(wish.handle().number);
            if (!tryGrant(wish)) {
                throw new SystemError(SystemError.EAGAIN);
            }
        } catch (SystemError e) {
            LOG.log(Level.WARNING, "a guest has lost a lock, and with it the file: " + e.getMessage());
            Node node = wish.owner().node();
            for (OpenFiles.Handle handle : List.copyOf(node.handles)) {
                release(handle.number);
                files.release(handle.number);
            }
            changes.stale(node);
        }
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
                new Owner(handle.node, owner, (request.skip(4).u32() & IS_FLOCK) != 0 ? FLOCK : PROCESS),
                new OpenFile.Range(lock, first, last),
                request.opcode == Opcode.SETLKW);
    }

    /** Returns false if it has to wait: for its holder, or for the other guests of a view to take again what they held. */
    private boolean settle(Wish wish) throws SystemError {
        if (wish.range().lock() != OpenFile.Lock.NONE && !journal.isNew() && backing.awaitsLockHolders()) {
            return false;
        }
        try {
            boolean granted = tryGrant(wish);
            if (!granted && !wish.waits()) {
                throw new SystemError(SystemError.EAGAIN);
            }
            return granted;
        } finally {
            leaveSharedMemoryIfUnused(wish.owner());
        }
    }

    private boolean tryGrant(Wish wish) throws SystemError {
        OpenFile.Range range = wish.range();
        Owner owner = wish.owner();
        if (range.lock() == OpenFile.Lock.NONE && !holders.containsKey(owner)) {
            return true;
        }
        boolean presence = isPresence(owner, range);
        if (presence && range.lock() != OpenFile.Lock.NONE && !enterSharedMemory(wish)) {
            return false;
        }
        Holder holder = holderFor(wish);
        List<OpenFile.Range> after = Stream.concat(
                        holder.ranges().stream().flatMap(held -> held.without(range)), Stream.of(range))
                .filter(held -> held.lock() != OpenFile.Lock.NONE)
                .toList();
        if (after.size() > MAX_RANGES) {
            throw new SystemError(SystemError.ENOLCK);
        }
        if (!(owner.kind() == FLOCK
                ? holder.file().tryFlock(range.lock())
                : holder.file().tryLock(presence ? at(STAND_IN_BYTE, range.lock()) : range))) {
            return false;
        }
        note(owner, new Holder(holder.number(), holder.handle(), holder.file(), after));
        return true;
    }

    private void note(Owner owner, Holder holder) {
        holders.put(owner, holder);
        Struct value = new Struct().u64(holder.handle()).u64(owner.id()).u8(owner.kind());
        holder.ranges()
                .forEach(held -> value.u8(held.lock().type).u64(held.first()).u64(held.last()));
        journal.put(Journal.LOCKS, holder.number(), value);
    }

    private boolean isPresence(Owner owner, OpenFile.Range range) {
        if (owner.kind() != PROCESS || range.first() != range.last()) {
            return false;
        }
        // The file may have lost its name since the guest came in.
        Holder guest = holders.get(owner.wholeGuest());
        return (guest != null && !guest.ranges().isEmpty())
                ? guest.ranges().getFirst().first() == range.first()
                : SharedMemory.presenceByte(owner.node()).equals(OptionalLong.of(range.first()));
    }

    /** What the last party wrote through its mapping was reported to no one. */
    private boolean enterSharedMemory(Wish wish) throws SystemError {
        Owner guest = wish.owner().wholeGuest();
        if (holders.containsKey(guest)) {
            return true;
        }
        if (!tryGrant(new Wish(wish.handle(), guest, at(wish.range().first(), OpenFile.Lock.EXCLUSIVE), false))) {
            forget(guest);
            return false;
        }
        changes.stale(guest.node());
        return true;
    }

    /** The journal finds a holder's file by a handle, so that of the whole guest is moved to one that is still in use. */
    private void leaveSharedMemoryIfUnused(Owner changed) {
        Owner guest = changed.wholeGuest();
        Holder entered = holders.get(guest);
        if (entered == null) {
            return;
        }
        Optional<Holder> user = holders.entrySet().stream()
                .filter(held -> held.getKey().node().equals(guest.node())
                        && held.getValue().ranges().stream().anyMatch(range -> isPresence(held.getKey(), range)))
                .map(Map.Entry::getValue)
                .findFirst();
        if (user.isEmpty()) {
            forget(guest);
        } else if (user.get().handle() != entered.handle()) {
            note(guest, new Holder(entered.number(), user.get().handle(), entered.file(), entered.ranges()));
        }
    }

    private Holder holderFor(Wish wish) throws SystemError {
        Holder holder = holders.get(wish.owner());
        if (holder == null) {
            if (holders.size() >= MAX_HOLDERS) {
                throw new SystemError(SystemError.ENOLCK);
            }
            holder = new Holder(++lastNumber, wish.handle().number, descriptorFor(wish), List.of());
            holders.put(wish.owner(), holder);
            keeper.keep(holder.number(), holder.file());
        }
        return holder;
    }

    /** It must be writable if its owner may ever want an exclusive range. */
    private FileHandle descriptorFor(Wish wish) throws SystemError {
        FileHandle file = wish.handle().file;
        int kind = wish.owner().kind();
        try {
            return file.reopen(kind == FLOCK || (readOnly && kind == PROCESS) ? OpenFile.READ : OpenFile.READ_WRITE);
        } catch (SystemError e) {
            return file.reopen(wish.handle().access);
        }
    }

    private void drop(Owner owner) {
        forget(owner);
        leaveSharedMemoryIfUnused(owner);
    }

    private void forget(Owner owner) {
        Holder holder = holders.remove(owner);
        if (holder != null) {
            letGo(holder.number(), holder.file());
            journal.remove(Journal.LOCKS, holder.number());
        }
    }

    /** The keeper closes its descriptor a moment later, and the lock must be free now. */
    private void letGo(long number, FileHandle file) {
        try (file) {
            keeper.drop(number);
            file.tryLock(UNLOCK_ALL);
            file.tryFlock(OpenFile.Lock.NONE);
        } catch (SystemError e) {
            LOG.log(Level.DEBUG, "a lock goes only with its descriptor", e);
        }
    }

    private static OpenFile.Range at(long position, OpenFile.Lock lock) {
        return new OpenFile.Range(lock, position, position);
    }
}
