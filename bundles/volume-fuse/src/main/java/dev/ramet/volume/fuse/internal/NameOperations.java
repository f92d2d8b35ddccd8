package dev.ramet.volume.fuse.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import dev.ramet.volume.fuse.internal.view.Ownership;
import java.util.Optional;

/** The requests that read or change a folder. */
record NameOperations(
        Nodes nodes, OpenFiles files, Descriptions describe, Owners owners, Guard guard, Notices notices) {
    private static final int EXCLUSIVE = 0200;

    private static final int DIRENT_BYTES = 24;
    private static final int MIN_LISTING_BYTES = 512;

    private interface Step {
        void take(FileHandle folder) throws SystemError;
    }

    Struct lookup(Request request) throws SystemError {
        Node.Name name = nameIn(request.node, request);
        try (Nodes.Found folder = nodes.findFolder(name.folder());
                Nodes.Found found = child(folder, name.name())) {
            return describe.entry(name, found);
        }
    }

    Struct makeFolder(Request request) throws SystemError {
        int mode = FileStatus.FOLDER | (request.u32() & 07777);
        Node.Name name = nameIn(request.node, request.skip(4));
        return make(request, name, mode, folder -> folder.makeFolder(name.name(), 0700));
    }

    Struct makeNode(Request request) throws SystemError {
        int asked = request.u32() & 0177777;
        int mode = (asked & FileStatus.TYPE) == 0 ? asked | FileStatus.REGULAR : asked;
        int device = request.u32();
        Node.Name name = nameIn(request.node, request.skip(8));
        return make(
                request, name, mode, folder -> folder.makeNode(name.name(), (mode & FileStatus.TYPE) | 0600, device));
    }

    Struct makeSymbolicLink(Request request) throws SystemError {
        Node.Name name = nameIn(request.node, request);
        String target = request.text();
        return make(request, name, FileStatus.LINK, folder -> folder.makeSymbolicLink(name.name(), target));
    }

    Struct create(Request request) throws SystemError {
        int flags = request.u32();
        int mode = FileStatus.REGULAR | (request.u32() & 07777);
        Node.Name name = nameIn(request.node, request.skip(8));
        Struct entry;
        try {
            entry = make(request, name, mode, folder -> folder.makeNode(name.name(), FileStatus.REGULAR | 0600, 0));
        } catch (SystemError e) {
            // Someone else has just made it. The guest's kernel then looks again, and checks that file's permissions.
            throw e.number() == SystemError.EEXIST && (flags & EXCLUSIVE) == 0
                    ? new SystemError(SystemError.ESTALE)
                    : e;
        }
        Node node = requireNonNull(name.folder().children.get(name.name()));
        try (Nodes.Found found = nodes.find(node)) {
            files.open(request.unique, node, found, FileOperations.accessOf(flags));
        } catch (SystemError e) {
            nodes.forget(node.id, 1);
            throw e;
        }
        return entry.u64(request.unique).u32(0).u32(0);
    }

    Struct link(Request request) throws SystemError {
        Node source = nodes.get(request.u64());
        Node.Name name = nameIn(request.node, request);
        request.touched.addAll(source.names);
        try (Nodes.Found file = nodes.find(source);
                Nodes.Found folder = nodes.findFolder(name.folder())) {
            guard.requireAllowed(file.status().mode());
            once(request, SystemError.EEXIST, folder, into -> into.makeHardLink(name.name(), file.file()));
            changed(name.folder(), folder);
            nodes.name(source, name);
            files.keepIfNameless(source);
            try (Nodes.Found made = child(folder, name.name())) {
                return describe.entry(name, made);
            }
        }
    }

    Struct remove(Request request) throws SystemError {
        Node.Name name = nameIn(request.node, request);
        Optional<Node> node = nodeOf(name);
        try (Nodes.Found folder = nodes.findFolder(name.folder())) {
            files.prepareToLose(name);
            once(request, SystemError.ENOENT, folder, from -> from.remove(name.name(), request.opcode == Opcode.RMDIR));
            nodes.unname(name).ifPresent(nodes::retireIfGone);
            changed(name.folder(), folder);
        } finally {
            node.ifPresent(files::keepIfNameless);
        }
        return new Struct();
    }

    Struct rename(Request request) throws SystemError {
        long newFolder = request.u64();
        int flags = request.opcode == Opcode.RENAME2 ? (int) request.u64() : 0;
        // The third flag would leave a device node behind.
        if ((flags & ~(OpenFile.RENAME_NO_REPLACE | OpenFile.RENAME_EXCHANGE)) != 0) {
            throw new SystemError(SystemError.EINVAL);
        }
        Node.Name from = nameIn(request.node, request);
        Node.Name to = nameIn(newFolder, request);
        Optional<Node> moved = nodeOf(from);
        Optional<Node> other = nodeOf(to);
        try (Nodes.Found source = nodes.findFolder(from.folder());
                Nodes.Found target = nodes.findFolder(to.folder())) {
            if (flags == 0) {
                files.prepareToLose(to);
            }
            once(
                    request,
                    SystemError.ENOENT,
                    source,
                    folder -> folder.rename(from.name(), target.file(), to.name(), flags));
            nodes.unname(from);
            nodes.unname(to);
            moved.ifPresent(node -> nodes.name(node, to));
            other.ifPresent(flags == OpenFile.RENAME_EXCHANGE ? node -> nodes.name(node, from) : nodes::retireIfGone);
            changed(from.folder(), source);
            changed(to.folder(), target);
        } finally {
            other.ifPresent(files::keepIfNameless);
        }
        return new Struct();
    }

    /** The folder is opened for each request, at the position that the host's file system gave. */
    Struct list(Request request) throws SystemError {
        long position = request.skip(8).u64();
        int size = request.size();
        boolean plus = request.opcode == Opcode.READDIRPLUS;
        Node node = nodes.get(request.node);
        Struct listing = new Struct();
        try (Nodes.Found folder = nodes.findFolder(node);
                FileHandle reader = folder.file().reopen(OpenFile.READ)) {
            for (OpenFile.Entry entry : reader.entries(position, Math.max(size, MIN_LISTING_BYTES))) {
                byte[] name = RawText.encode(entry.name());
                int padding = -name.length & 7;
                if (listing.size() + (plus ? Descriptions.ENTRY_BYTES : 0) + DIRENT_BYTES + name.length + padding
                        > size) {
                    break;
                }
                if (plus) {
                    listing.then(entryIfAny(new Node.Name(node, entry.name()), folder));
                }
                listing.u64(describe.inode(folder.status().device(), entry.inode()))
                        .u64(entry.next())
                        .u32(name.length)
                        .u32(entry.type() >> 12)
                        .bytes(name)
                        .zeros(padding);
            }
        }
        return listing;
    }

    Struct sync(Request request) throws SystemError {
        try (Nodes.Found folder = nodes.findFolder(nodes.get(request.node));
                FileHandle opened = folder.file().reopen(OpenFile.READ)) {
            opened.sync(false);
        }
        return new Struct();
    }

    private Struct entryIfAny(Node.Name name, Nodes.Found folder) {
        if (!name.name().equals(".") && !name.name().equals("..")) {
            try (Nodes.Found found = child(folder, name.name())) {
                return describe.entry(name, found);
            } catch (SystemError e) {
                // The guest will look it up, and be told then.
            }
        }
        return new Struct().zeros(Descriptions.ENTRY_BYTES);
    }

    /** It is private until it has its owner. */
    private Struct make(Request request, Node.Name name, int mode, Step step) throws SystemError {
        guard.requireAllowed(mode);
        try (Nodes.Found folder = nodes.findFolder(name.folder())) {
            once(request, SystemError.EEXIST, folder, step);
            changed(name.folder(), folder);
            try (Nodes.Found made = child(folder, name.name())) {
                // The name may already be another file's.
                if (made.status().type() != (mode & FileStatus.TYPE)) {
                    throw new SystemError(SystemError.EEXIST);
                }
                Ownership parent = owners.of(folder.file(), folder.status());
                boolean inherits = (parent.mode() & FileStatus.SETGID) != 0;
                setOwner(made, request.user, inherits ? parent.group() : request.group);
                if (made.status().type() != FileStatus.LINK) {
                    owners.setMode(
                            made.file(),
                            (mode & 07777)
                                    | (inherits && made.status().type() == FileStatus.FOLDER ? FileStatus.SETGID : 0));
                }
                return describe.entry(
                        name, new Nodes.Found(made.file(), made.file().status()));
            }
        }
    }

    /** Some file systems, and a root that is confined to a few ids, have no owner to give. The file is no less made. */
    private void setOwner(Nodes.Found made, int user, int group) throws SystemError {
        try {
            owners.setOwner(made.file(), user, group);
        } catch (SystemError e) {
            if (e.number() != SystemError.EPERM && e.number() != SystemError.EINVAL) {
                throw e;
            }
        }
    }

    private static void once(Request request, int ifDone, Nodes.Found folder, Step step) throws SystemError {
        try {
            step.take(folder.file());
        } catch (SystemError e) {
            if (!request.repeated || e.number() != ifDone) {
                throw e;
            }
        }
    }

    private void changed(Node node, Nodes.Found folder) throws SystemError {
        FileStatus status = folder.file().status();
        if (node.stamp != 0) {
            nodes.stamp(node, status.stamp());
        }
        if (node.isWatched()) {
            notices.hint(node, describe.attributes(node, folder.file(), status));
        }
    }

    private Node.Name nameIn(long folder, Request request) throws SystemError {
        Node.Name name = new Node.Name(nodes.get(folder), request.name());
        request.touched.add(name);
        return name;
    }

    private static Optional<Node> nodeOf(Node.Name name) {
        return Optional.ofNullable(name.folder().children.get(name.name()));
    }

    private static Nodes.Found child(Nodes.Found folder, String name) throws SystemError {
        return Nodes.Found.of(folder.file().below(name, OpenFile.PATH, 0));
    }
}
