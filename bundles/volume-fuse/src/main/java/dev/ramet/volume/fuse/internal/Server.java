package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.ShareLink;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.Inotify;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import dev.ramet.volume.fuse.internal.view.WriteTrails;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.BufferUnderflowException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Answers one guest's requests for one share. */
final class Server implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Server.class.getName());
    private static final int MAJOR = 7;
    private static final int MINOR = 33;
    /**
     * Reads ahead, both kinds of lock, large writes, listings with attributes when they help, lookups in parallel, cached
     * links, no OPENDIR, and setuid bits dropped here. There is no write-back cache: a write that has returned is on the host.
     */
    private static final int ABILITIES =
            1 | 1 << 1 | 1 << 10 | 1 << 5 | 1 << 13 | 1 << 14 | 1 << 18 | 1 << 22 | 1 << 23 | 1 << 24 | 1 << 28;

    private static final int PAGE_BYTES = 4096;
    private static final int MAX_BACKGROUND = 8;

    private final Undo resources;
    private final ShareLink link;
    private final Guard guard;
    private final Backing backing;
    private final Journal journal;
    private final Watcher watcher;
    private final Nodes nodes;
    private final OpenFiles files;
    private final Locks locks;
    private final Replies replies;
    private final Notices notices;
    private final HostChanges changes;
    private final NameOperations names;
    private final FileOperations content;
    private final AttributeOperations attributes;

    /** The backing is closed with it. */
    Server(ShareSite site, Backing backing) throws IOException {
        this.backing = backing;
        watcher = backing.watcher();
        link = site.link();
        guard = new Guard(site.mount());
        notices = new Notices(link);
        try (Undo undo = new Undo()) {
            undo.add(backing);
            journal = new Journal(site.folder());
            undo.add(journal);
            nodes = new Nodes(backing, journal);
            files = new OpenFiles(site.folder(), nodes, backing, journal);
            undo.add(files);
            files.load();
            changes = new HostChanges(nodes, files, notices, watcher);
            locks = new Locks(site, files, journal, backing, changes);
            undo.add(locks);
            locks.load();
            record();
            resources = undo.handOver();
        }
        replies = new Replies(journal);

        Owners owners = backing.owners();
        Descriptions describe = new Descriptions(nodes, owners);
        names = new NameOperations(nodes, files, describe, owners, guard, notices);
        content = new FileOperations(nodes, files, describe, guard, notices, changes);
        attributes = new AttributeOperations(nodes, describe, owners, guard);
    }

    boolean isFile() {
        return nodes.root.type != FileStatus.FOLDER;
    }

    void onHostChange(Runnable wake) {
        watcher.onChange(wake);
    }

    boolean hasNews() {
        return watcher.hasNews();
    }

    boolean hasWaitingLocks() {
        return locks.anyWaiting();
    }

    /** The link is new, and the guest may be a clone whose caches are as old as its snapshot. */
    void attach() {
        changes.compareAll();
        link.send(ShareLink.Message.ATTACH, new byte[0]);
    }

    void handle(byte[] raw) {
        if (raw.length < Request.HEADER_BYTES) {
            return;
        }
        Request request = new Request(raw);
        Opcode.Effect effect = request.opcode.effect;
        if (effect.writes()) {
            Optional<byte[]> known = replies.begin(request);
            if (known.isPresent()) {
                link.send(ShareLink.Message.ANSWER, known.get());
                return;
            }
        }
        if (effect != Opcode.Effect.NONE) {
            changes.passOn(_ -> false);
            record();
        }
        Optional<byte[]> reply = replyTo(request);
        if (effect.writes()) {
            reply.ifPresent(bytes -> replies.note(request, bytes));
        }
        record();
        // Before the reply, since what follows from that is no longer the guest's own doing.
        if (effect != Opcode.Effect.NONE) {
            changes.passOn(change -> isOwn(change, request));
        }
        notices.sendHints();
        reply.ifPresent(bytes -> link.send(ShareLink.Message.ANSWER, bytes));
    }

    /** Does what is due whether or not the guest has asked for anything. */
    void catchUp() {
        if (watcher.hasNews()) {
            changes.passOn(_ -> false);
        }
        locks.retry().forEach(this::settleLock);
        record();
    }

    boolean isChangedOnlyByGuest() {
        changes.passOn(_ -> false);
        return !changes.mayHaveSeenOthers();
    }

    Backing backing() {
        return backing;
    }

    /** Until the result is closed. Only one capture at a time is told. */
    AutoCloseable followWrites(WriteTrails trails) {
        nodes.trails.compareAndSet(null, trails);
        return () -> nodes.trails.compareAndSet(trails, null);
    }

    /** Returns the open files that a capture would not find by name. */
    Map<String, FileHandle> prepareForCapture() {
        changes.passOn(_ -> false);
        return files.nameless();
    }

    /** What a capture has just seen must stay as it is. */
    void save(Path target, boolean captured) throws IOException {
        if (!captured) {
            changes.passOn(_ -> false);
            files.saveOrphans(target);
        }
        nodes.record();
        journal.saveForClones(target);
    }

    @Override
    public void close() {
        resources.close();
    }

    private Optional<byte[]> replyTo(Request request) {
        try {
            return perform(request).map(body -> Struct.message(request.unique, 0, body));
        } catch (SystemError e) {
            return Optional.of(Struct.message(request.unique, -e.number(), new Struct()));
        } catch (BufferUnderflowException e) {
            return Optional.of(Struct.message(request.unique, -SystemError.EINVAL, new Struct()));
        } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "a share could not serve " + request.opcode, e);
            return Optional.of(Struct.message(request.unique, -SystemError.EIO, new Struct()));
        }
    }

    private Optional<Struct> perform(Request request) throws SystemError {
        switch (request.opcode) {
            case FORGET -> nodes.forget(request.node, request.u64());
            case BATCH_FORGET -> {
                for (int count = (int) request.u64(); count > 0; count--) {
                    nodes.forget(request.u64(), request.u64());
                }
            }
            case INTERRUPT -> {
                long unique = request.u64();
                if (locks.interrupt(unique)) {
                    settleLock(unique, SystemError.EINTR);
                }
            }
            case SETLK, SETLKW -> {
                if (locks.set(request)) {
                    settleLock(request.unique, 0);
                }
            }
            default -> {
                return Optional.of(Pretence.concerns(request) ? pretend(request) : answer(request));
            }
        }
        return Optional.empty();
    }

    private Struct pretend(Request request) throws SystemError {
        Optional<Struct> pretended = Pretence.answer(request);
        return pretended.isPresent() ? pretended.get() : attributes.get(request);
    }

    private Struct answer(Request request) throws SystemError {
        if (request.opcode.effect.writes()) {
            guard.requireWritable();
        }
        return switch (request.opcode) {
            case INIT -> agree(request);
            case LOOKUP -> names.lookup(request);
            case MKDIR -> names.makeFolder(request);
            case MKNOD -> names.makeNode(request);
            case SYMLINK -> names.makeSymbolicLink(request);
            case CREATE -> names.create(request);
            case LINK -> names.link(request);
            case UNLINK, RMDIR -> names.remove(request);
            case RENAME, RENAME2 -> names.rename(request);
            case READDIR, READDIRPLUS -> names.list(request);
            case FSYNCDIR -> names.sync(request);
            case OPEN -> content.open(request);
            case READ -> content.read(request);
            case WRITE -> content.write(request);
            case FALLOCATE -> content.allocate(request);
            case LSEEK -> content.seek(request);
            case FSYNC -> content.sync(request);
            case GETATTR -> attributes.get(request);
            case SETATTR -> attributes.set(request);
            case READLINK -> attributes.linkTarget(request);
            case STATFS -> attributes.space(request);
            case GETXATTR -> attributes.getExtended(request);
            case LISTXATTR -> attributes.listExtended(request);
            case SETXATTR -> attributes.setExtended(request);
            case REMOVEXATTR -> attributes.removeExtended(request);
            case GETLK -> locks.test(request);
            case FLUSH -> {
                locks.flush(nodes.get(request.node), request.skip(16).u64());
                yield new Struct();
            }
            case RELEASE -> {
                long handle = request.u64();
                locks.release(handle);
                files.release(handle);
                yield new Struct();
            }
            default -> throw new SystemError(SystemError.ENOSYS);
        };
    }

    private static Struct agree(Request request) {

        return new Struct()
                .u32(MAJOR)
                .u32(MINOR)
                .u32(Request.MAX_DATA_BYTES)
                .u32(request.skip(12).u32() & ABILITIES)
                .u16(MAX_BACKGROUND)
                .u16(MAX_BACKGROUND)
                .u32(Request.MAX_DATA_BYTES)
                .u32(1)
                .u16(Request.MAX_DATA_BYTES / PAGE_BYTES)
                .zeros(34);
    }

    private void settleLock(long unique, int error) {
        changes.passOn(_ -> false);
        record();
        notices.grant(Struct.message(unique, -error, new Struct()));
    }

    private static boolean isOwn(Watcher.Change change, Request request) {
        Node.Name name = change.name();
        Node subject =
                name.name().isEmpty() ? name.folder() : name.folder().children.get(name.name());
        boolean onNode = subject != null && subject.id == request.node;
        return switch (request.opcode.effect) {
            case NONE -> false;
            case CLOSES -> onNode && (change.kinds() & Inotify.CLOSED_AFTER_WRITING) != 0;
            case ON_FILE ->
                onNode
                        && (change.kinds() & (Inotify.MODIFIED | Inotify.ATTRIBUTES | Inotify.CLOSED_AFTER_WRITING))
                                != 0;
            case ON_NAMES ->
                request.touched.contains(name)
                        || (name.name().isEmpty()
                                && name.folder().names.stream().anyMatch(request.touched::contains));
        };
    }

    /** A full home must not stop the guest. Only a daemon that is replaced before there is room again loses by it. */
    private void record() {
        nodes.record();
        try {
            journal.flush();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "cannot write a share's journal", e);
        }
    }
}
