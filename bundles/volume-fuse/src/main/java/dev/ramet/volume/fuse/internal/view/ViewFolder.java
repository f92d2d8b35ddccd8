package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.Inotify;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SparseFiles;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** The calls on the names in one folder of a view, which is locked meanwhile. */
record ViewFolder(View view, View.User user, Inode folder) {
    private static final int ENTRY_BYTES = 24;

    static ViewFolder of(View view, View.User user, long id) throws SystemError {
        Inode folder = view.inodes.get(id);
        require(folder.metadata.isFolder(), SystemError.ENOTDIR);
        require(!folder.metadata.is(Metadata.UNREADABLE), SystemError.EACCES);
        require(folder.metadata.links > 0, SystemError.ENOENT);
        return new ViewFolder(view, user, folder);
    }

    Inode child(String name) throws SystemError {
        return view.inodes.get(folder.names
                .get(name)
                .orElseThrow(() -> new SystemError(SystemError.ENOENT))
                .id());
    }

    List<OpenFile.Entry> entries(long position, int bytes) throws SystemError {
        List<OpenFile.Entry> entries = new ArrayList<>();
        Metadata own = folder.metadata;
        if (position == 0) {
            entries.add(new OpenFile.Entry(".", own.inode, 1, FileStatus.FOLDER));
        }
        if (position < Listing.FIRST_POSITION) {
            long above = own.parent == 0 ? own.inode : view.inodes.get(own.parent).metadata.inode;
            entries.add(new OpenFile.Entry("..", above, Listing.FIRST_POSITION, FileStatus.FOLDER));
        }
        // A stream would count the rest of the folder first.
        for (Iterator<Listing.Child> rest = folder.names.from(position).iterator();
                rest.hasNext() && entries.size() <= bytes / ENTRY_BYTES; ) {
            Listing.Child child = rest.next();
            entries.add(new OpenFile.Entry(child.name(), child.inode(), child.position() + 1, child.type()));
        }
        return entries;
    }

    void make(String name, int mode, int device, String linkTarget) throws SystemError {
        requireFree(name);
        Edit edit = view.edit();
        Inode made = new Inode(Metadata.fresh(folder.metadata.device, view.inodes.freeInode(), mode, edit.now));
        int type = made.metadata.type();
        made.metadata.node = type == FileStatus.CHARACTER_DEVICE || type == FileStatus.BLOCK_DEVICE ? device : 0;
        made.metadata.size = made.metadata.isFolder() ? SparseFiles.PAGE_BYTES : RawText.encode(linkTarget).length;
        made.linkTarget = linkTarget;
        edit.put(made);
        edit.name(folder, name, made);
        view.commit(edit);
        tell(name, Inotify.CREATED, made);
    }

    void link(String name, Inode file) throws SystemError {
        requireFree(name);
        require(!file.metadata.isFolder(), SystemError.EPERM);
        Edit edit = view.edit();
        edit.name(folder, name, file);
        view.commit(edit);
        tell(name, Inotify.CREATED, file);
    }

    void remove(String name, boolean isFolder) throws SystemError {
        Inode file = child(name);
        Edit edit = view.edit();
        delete(edit, file, isFolder);
        edit.unname(folder, name);
        view.commit(edit);
        tell(name, Inotify.DELETED, file);
        view.dropIfNameless(file.metadata.id());
    }

    void rename(String name, ViewFolder target, String newName, int flags) throws SystemError {
        Inode moved = child(name);
        boolean exchange = flags == OpenFile.RENAME_EXCHANGE;
        if (flags == OpenFile.RENAME_NO_REPLACE) {
            target.requireFree(newName);
        }
        Inode other = exchange || target.folder.names.get(newName).isPresent() ? target.child(newName) : null;
        if (other != null && other.metadata.id() == moved.metadata.id()) {
            return;
        }
        target.requireOutside(moved);
        Edit edit = view.edit();
        edit.disown(folder, moved);
        if (other != null && exchange) {
            requireOutside(other);
            edit.disown(target.folder, other);
            edit.name(folder, name, other);
        } else {
            if (other != null) {
                target.delete(edit, other, moved.metadata.isFolder());
            }
            edit.unname(folder, name);
        }
        edit.name(target.folder, newName, moved);
        view.commit(edit);
        tell(name, Inotify.MOVED_FROM | (exchange ? Inotify.MOVED_TO : 0), moved);
        target.tell(newName, Inotify.MOVED_TO, moved);
        if (other != null) {
            view.dropIfNameless(other.metadata.id());
        }
    }

    private void delete(Edit edit, Inode file, boolean isFolder) throws SystemError {
        require(file.metadata.isFolder() == isFolder, isFolder ? SystemError.ENOTDIR : SystemError.EISDIR);
        require(file.names.size() == 0, SystemError.ENOTEMPTY);
        edit.disown(folder, file);
        if (isFolder) {
            edit.touch(file).links = 0;
        }
    }

    private void requireFree(String name) throws SystemError {
        require(folder.names.get(name).isEmpty(), SystemError.EEXIST);
    }

    /** A folder cannot be moved into itself. An imported tree could have a circle of parents. */
    private void requireOutside(Inode moved) throws SystemError {
        Set<Long> passed = new HashSet<>();
        for (long id = folder.metadata.id();
                moved.metadata.isFolder() && id != 0;
                id = view.inodes.get(id).metadata.parent) {
            require(id != moved.metadata.id() && passed.add(id), SystemError.EINVAL);
        }
    }

    private void tell(String name, int kinds, Inode file) {
        view.tellOthers(
                user, 0, folder.metadata.id(), name, kinds | (file.metadata.isFolder() ? Inotify.OF_FOLDER : 0));
    }

    static void require(boolean holds, int otherwise) throws SystemError {
        if (!holds) {
            throw new SystemError(otherwise);
        }
    }
}
