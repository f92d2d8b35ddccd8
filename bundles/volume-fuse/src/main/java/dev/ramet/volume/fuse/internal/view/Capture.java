package dev.ramet.volume.fuse.internal.view;

import static java.util.Objects.requireNonNull;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Copies shared folders into a tree. Each pass walks them and copies what has changed since the pass before, or since an earlier
 * tree; the last one, made while the guests stand still, says what the tree holds.
 */
public final class Capture implements AutoCloseable {
    private static final int MAX_DEPTH = 1024;
    private static final int MAX_OLD_PACKS = 24;
    private static final int LISTING_BYTES = 32 * 1024;
    /** The files of proc, sysfs, cgroup2, debugfs and tracefs are made up as they are read. */
    private static final Set<Long> NOT_STORED = Set.of(0x9FA0L, 0x62656572L, 0x63677270L, 0x64626720L, 0x74726163L);

    /** How the guest sees files. */
    public interface Appearance {
        Ownership of(FileHandle file, FileStatus status);

        boolean showsAttribute(String name);
    }

    /**
     * One share.
     *
     * @param file the one name in the folder that is shared; empty if all are
     * @param orphans the files that the guest has open and no name leads to, by the names that they are to get
     */
    public record Source(String key, FileHandle folder, Optional<String> file, Map<String, FileHandle> orphans) {}

    /** The latest copy of a file, and what the latest pass that met it has found. */
    private static final class Copy {
        final Extents.Place place;
        final long stamp;
        int pass;
        int names;
        long parent;

        /** The stamp is zero if the file could have changed without a trace in it. */
        Copy(Extents.Place place, Metadata metadata) {
            this.place = place;
            stamp = metadata.is(Metadata.SETTLED) ? metadata.status().stamp() : 0;
        }
    }

    private final WriteTrails trails = new WriteTrails();
    private final Undo resources;
    private final Appearance appearance;
    private final Set<Long> leftOut = new HashSet<>();
    private final Set<Long> mapped;
    private final Optional<Tree> previous;
    private final Packs packs;
    private final TreeWriter writer;
    private final ContentCopier copier;
    private final Map<Long, Copy> copies = new HashMap<>();
    private int pass;

    /**
     * Begins a tree in the target.
     *
     * @param target may hold the files of an earlier tree, which this one then shares or deletes
     * @param home is captured as an empty folder if it lies inside a share, as the target is
     * @param mapped the inodes that can change without a trace in their times
     */
    public Capture(Path target, Path home, Set<Long> mapped, Appearance appearance) throws IOException {
        this.appearance = appearance;
        this.mapped = mapped;
        for (Path folder : List.of(home, target)) {
            try (OpenFile open = OpenFile.open(folder, OpenFile.PATH)) {
                leftOut.add(new Metadata(open.status()).id());
            }
        }
        try (Undo undo = new Undo()) {
            previous = Files.exists(target.resolve(Tree.FILE)) ? Optional.of(new Tree(target)) : Optional.empty();
            previous.ifPresent(undo::add);
            packs = new Packs(target);
            undo.add(packs);
            writer = new TreeWriter(target);
            undo.add(writer);
            copier = new ContentCopier(packs, writer, reusablePacks(target));
            resources = undo.handOver();
        }
    }

    public WriteTrails trails() {
        return trails;
    }

    public void pass(List<Source> sources) throws IOException {
        pass++;
        Inode top = ownFolder(1);
        for (Source source : sources) {
            if (source.file().isEmpty()) {
                visit(source.folder(), "", 0);
            }
        }
        Map<Long, Inode> partial = new HashMap<>();
        for (Source source : sources) {
            Metadata folder = new Metadata(source.folder().status());
            top.names.put(top.names.childFor(source.key(), folder));
            if (source.file().isPresent()) {
                String name = source.file().get();
                top.attributes.put(source.key(), RawText.encode(name));
                if (!isMet(folder.id())) {
                    addChild(partial.computeIfAbsent(folder.id(), _ -> new Inode(folder)), source.folder(), name, 0, 0);
                }
            }
            Inode orphans = ownFolder(top.names.freePosition());
            for (Map.Entry<String, FileHandle> orphan : source.orphans().entrySet()) {
                Optional<Metadata> file = visit(orphan.getValue(), "", 0);
                file.ifPresent(found -> name(orphans, orphan.getKey(), found, 0));
            }
            meet(orphans);
            top.names.put(top.names.childFor(Tree.orphansOf(source.key()), orphans.metadata));
        }
        for (Inode folder : partial.values()) {
            meet(folder);
        }
        meet(top);
    }

    /** Makes a tree of what the last pass met. Links from outside the folders no longer count. */
    public void finish() throws IOException {
        for (Copy copy : copies.values()) {
            if (copy.pass == pass) {
                Inode inode = packs.inode(copy.place);
                Metadata metadata = inode.metadata;
                boolean right = metadata.isFolder() ? metadata.parent == copy.parent : metadata.links == copy.names;
                if (metadata.isFolder()) {
                    metadata.parent = copy.parent;
                } else {
                    metadata.links = copy.names;
                }
                writer.enter(inode, right ? copy.place : writer.append(inode));
            }
        }
        writer.finish();
    }

    @Override
    public void close() {
        resources.close();
    }

    /** What is still needed of a pack that is mostly dead is copied, and so is that of the smallest when there are many. */
    private Set<Long> reusablePacks(Path folder) {
        Stream<Long> old = previous.stream()
                .flatMap(tree -> tree.usedBytes.entrySet().stream())
                .filter(used -> 2 * used.getValue()
                        >= folder.resolve(Packs.nameOf(used.getKey())).toFile().length())
                .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
                .limit(MAX_OLD_PACKS)
                .map(Map.Entry::getKey);
        return Stream.concat(old, Stream.of(writer.pack())).collect(Collectors.toSet());
    }

    /** Copies a name in a folder, or with no name the file itself. Empty if it has gone. */
    private Optional<Metadata> visit(FileHandle at, String name, int depth) throws IOException {
        try {
            FileStatus status = at.status(name);
            Metadata found = new Metadata(status);
            if (isMet(found.id()) || (!found.isFolder() && reuse(found.id(), status))) {
                return Optional.of(found);
            }
            try (FileHandle file = name.isEmpty() ? at.reopen(OpenFile.PATH) : at.below(name, OpenFile.PATH, 0)) {
                Inode inode = describe(file, depth);
                meet(inode);
                return Optional.of(inode.metadata);
            }
        } catch (SystemError e) {
            // In a folder that may be listed and not entered, the guest could only see the name.
            if (e.number() == SystemError.ENOENT || e.number() == SystemError.EACCES) {
                return Optional.empty();
            }
            throw new IOException("cannot read " + RawText.tame(name) + " in a shared folder: " + e.getMessage(), e);
        }
    }

    private boolean isMet(long id) {
        Copy copy = copies.get(id);
        return copy != null && copy.pass == pass;
    }

    private boolean reuse(long id, FileStatus status) throws SystemError {
        Copy copy = copies.get(id);
        Optional<Extents.Place> old = copy == null ? placeOf(id) : Optional.empty();
        if (old.isPresent() && copier.reusable().contains(old.get().pack())) {
            Inode inode = packs.inode(old.get());
            copy = copier.canReuse(inode.extents.all()) ? new Copy(old.get(), inode.metadata) : null;
        }
        if (copy == null || copy.stamp != status.stamp() || mapped.contains(status.inode())) {
            return false;
        }
        trails.restart(status);
        meet(id, copy);
        return true;
    }

    private Optional<Extents.Place> placeOf(long id) throws SystemError {
        Copy copy = copies.get(id);
        if (copy != null) {
            return Optional.of(copy.place);
        }
        return previous.isPresent() ? previous.get().find(id) : Optional.empty();
    }

    private Inode describe(FileHandle file, int depth) throws IOException {
        Instant now = Instant.now();
        WriteTrails.Start start = trails.restart(file);
        FileStatus status = start.status();
        Inode inode = new Inode(new Metadata(status));
        Metadata metadata = inode.metadata;
        Ownership ownership = appearance.of(file, status);
        metadata.user = ownership.user();
        metadata.group = ownership.group();
        metadata.mode = status.type() | ownership.mode();
        Optional<Extents.Place> place = placeOf(metadata.id());
        Inode earlier = place.isPresent() ? packs.inode(place.get()) : new Inode(metadata);
        // Reading it for the earlier copy is no reason to store it again.
        if (WriteTrails.isUnchanged(earlier.metadata.status(), status)) {
            metadata.accessed = earlier.metadata.accessed;
            metadata.parent = earlier.metadata.parent;
        }
        try {
            switch (status.type()) {
                case FileStatus.LINK -> inode.linkTarget = RawText.decode(ByteBuffer.wrap(file.linkTarget()));
                case FileStatus.REGULAR -> copyContent(file, start, earlier.extents, inode.extents);
                case FileStatus.FOLDER -> list(file, inode, depth);
                default -> {}
            }
            copyAttributes(file, inode);
        } catch (SystemError e) {
            if (e.number() != SystemError.EACCES) {
                throw e;
            }
            metadata.flags |= Metadata.UNREADABLE;
        }
        if (!metadata.isFolder() && isSettled(status, now)) {
            metadata.flags |= Metadata.SETTLED;
        }
        return inode;
    }

    /** The kernel's clock moves in ticks, and some file systems keep only even seconds. */
    private boolean isSettled(FileStatus status, Instant now) {
        FileStatus.Time changed = status.changed();
        long margin = changed.nanos() == 0 ? 2020 : 20;
        return changed.seconds() * 1000 + changed.nanos() / 1_000_000 + margin < now.toEpochMilli()
                && !mapped.contains(status.inode());
    }

    private void copyContent(FileHandle file, WriteTrails.Start start, Extents earlier, Extents copied)
            throws IOException {
        long size = start.status().size();
        List<WriteTrails.Stretch> changed = start.written()
                .filter(_ -> !mapped.contains(start.status().inode()))
                .orElse(List.of(new WriteTrails.Stretch(0, size)));
        try (FileHandle reader = file.reopen(OpenFile.READ)) {
            long done = 0;
            for (WriteTrails.Stretch stretch : changed) {
                earlier.within(done, Math.min(size, stretch.from())).forEach(copied::append);
                done = Math.min(size, stretch.to());
                copier.copy(reader, stretch.from(), done, earlier, copied);
            }
            earlier.within(done, size).forEach(copied::append);
        }
    }

    private void copyAttributes(FileHandle file, Inode inode) throws SystemError {
        try {
            for (String name : file.attributeNames()) {
                if (appearance.showsAttribute(name)) {
                    inode.attributes.put(name, file.attribute(name, Integer.MAX_VALUE));
                }
            }
        } catch (SystemError e) {
            if (e.number() != SystemError.EOPNOTSUPP && e.number() != SystemError.ENODATA) {
                throw e;
            }
        }
    }

    private void list(FileHandle folder, Inode inode, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new IOException("a shared folder is more than " + MAX_DEPTH + " folders deep");
        }
        inode.metadata.links = 2;
        if ((depth > 0 && leftOut.contains(inode.metadata.id()))
                || NOT_STORED.contains(folder.space().type())) {
            return;
        }
        try (FileHandle reader = folder.reopen(OpenFile.READ)) {
            long position = 0;
            for (List<OpenFile.Entry> entries = reader.entries(0, LISTING_BYTES);
                    !entries.isEmpty();
                    entries = reader.entries(position, LISTING_BYTES)) {
                for (OpenFile.Entry entry : entries) {
                    if (!entry.name().equals(".") && !entry.name().equals("..")) {
                        addChild(inode, folder, entry.name(), position, depth + 1);
                    }
                    position = entry.next();
                }
            }
        }
    }

    private void addChild(Inode inode, FileHandle folder, String name, long position, int depth) throws IOException {
        if (inode.names.get(name).isEmpty()) {
            visit(folder, name, depth).ifPresent(child -> name(inode, name, child, position));
        }
    }

    /** The host's position is kept where it can be, for a guest that is in the middle of reading the folder. */
    private void name(Inode folder, String name, Metadata child, long position) {
        folder.names.put(new Listing.Child(
                name, child.device, child.inode, child.type(), Math.max(position, folder.names.freePosition())));
        Copy copy = requireNonNull(copies.get(child.id()));
        copy.names++;
        copy.parent = folder.metadata.id();
        folder.metadata.links += child.isFolder() ? 1 : 0;
    }

    /** Stores it, unless its earlier copy is the same. */
    private void meet(Inode inode) throws IOException {
        long id = inode.metadata.id();
        byte[] bytes = inode.writeTo(new Struct()).toBytes();
        Optional<Extents.Place> old =
                placeOf(id).filter(place -> copier.reusable().contains(place.pack()));
        boolean same = old.isPresent() && Arrays.equals(bytes, packs.read(old.get()));
        Copy copy = new Copy(same ? old.get() : writer.append(ByteBuffer.wrap(bytes)), inode.metadata);
        Copy met = copies.get(id);
        if (met != null && met.pass == pass) {
            // Another file got its name between two looks, and has been met under a name of its own already.
            copy.pass = pass;
            copy.names = met.names;
        }
        meet(id, copy);
    }

    private void meet(long id, Copy copy) {
        if (copy.pass != pass) {
            copy.pass = pass;
            copy.names = 0;
        }
        copies.put(id, copy);
    }

    private static Inode ownFolder(long inode) {
        return new Inode(Metadata.fresh(Tree.OWN_DEVICE, inode, FileStatus.FOLDER | 0700, new FileStatus.Time(0, 0)));
    }
}
