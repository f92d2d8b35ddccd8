package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.Inotify;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SparseFiles;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A descriptor of a file in a view. It checks no permissions, as the kernel does not for root: the guest has done that. */
final class ViewFile implements FileHandle {
    private static final int ONLY_CREATE = 1;
    private static final int ONLY_REPLACE = 2;
    private static final int MAX_ATTRIBUTE_BYTES = 64 * 1024;

    private final View view;
    private final View.User user;
    private final long id;
    private final long foundIn;
    private final String foundAs;
    private final int access;
    private final Opening opening;
    private boolean closed;

    private interface Call<T> {
        T make() throws SystemError;
    }

    private interface Step {
        void take() throws SystemError;
    }

    private interface Change {
        void make(Edit edit, Inode inode) throws SystemError;
    }

    ViewFile(View view, View.User user, long id, long foundIn, String foundAs, int access) {
        this.view = view;
        this.user = user;
        this.id = id;
        this.foundIn = foundIn;
        this.foundAs = foundAs;
        this.access = access;
        opening = view.open(id);
    }

    @Override
    public FileHandle below(String path, int flags, int mode) throws SystemError {
        return get(() -> {
            long folder = foundIn;
            long reached = id;
            String last = foundAs;
            for (String name : path.split("/", -1)) {
                folder = reached;
                reached = ViewFolder.of(view, user, folder).child(name).metadata.id();
                last = name;
            }
            return open(reached, folder, last, flags);
        });
    }

    @Override
    public FileHandle reopen(int flags) throws SystemError {
        return get(() -> open(id, foundIn, foundAs, flags));
    }

    @Override
    public FileStatus status() throws SystemError {
        return status("");
    }

    @Override
    public FileStatus status(String name) throws SystemError {
        return get(() -> (name.isEmpty() ? inode() : folder().child(name)).metadata.status());
    }

    @Override
    public OpenFile.Space space() throws SystemError {
        return view.folder.space();
    }

    @Override
    public void makeFolder(String name, int mode) throws SystemError {
        run(() -> folder().make(name, FileStatus.FOLDER | mode, 0, ""));
    }

    @Override
    public void makeNode(String name, int mode, int device) throws SystemError {
        int type = mode & FileStatus.TYPE;
        ViewFolder.require(
                Set.of(
                                FileStatus.REGULAR,
                                FileStatus.FIFO,
                                FileStatus.SOCKET,
                                FileStatus.CHARACTER_DEVICE,
                                FileStatus.BLOCK_DEVICE)
                        .contains(type),
                SystemError.EINVAL);
        run(() -> folder().make(name, mode, device, ""));
    }

    @Override
    public void makeSymbolicLink(String name, String target) throws SystemError {
        ViewFolder.require(RawText.encode(target).length < SparseFiles.PAGE_BYTES, SystemError.ENAMETOOLONG);
        run(() -> folder().make(name, FileStatus.LINK | 0777, 0, target));
    }

    /** Unlike the kernel, it gives a name to a file that has lost its last. */
    @Override
    public void makeHardLink(String name, FileHandle file) throws SystemError {
        run(() -> folder().link(name, ((ViewFile) file).inode()));
    }

    @Override
    public void remove(String name, boolean isFolder) throws SystemError {
        run(() -> folder().remove(name, isFolder));
    }

    @Override
    public void rename(String name, FileHandle folder, String newName, int flags) throws SystemError {
        run(() -> folder().rename(name, ((ViewFile) folder).folder(), newName, flags));
    }

    @Override
    public List<OpenFile.Entry> entries(long position, int bytes) throws SystemError {
        return get(() -> folder().entries(position, bytes));
    }

    @Override
    public byte[] linkTarget() throws SystemError {
        return get(() -> {
            ViewFolder.require(inode().metadata.type() == FileStatus.LINK, SystemError.EINVAL);
            return RawText.encode(inode().linkTarget);
        });
    }

    @Override
    public void setMode(int mode) throws SystemError {
        change((edit, inode) -> edit.touch(inode).mode = inode.metadata.type() | (mode & ~FileStatus.TYPE));
    }

    @Override
    public void setOwner(int newUser, int newGroup) throws SystemError {
        change((edit, inode) -> {
            Metadata metadata = edit.touch(inode);
            metadata.user = newUser == -1 ? metadata.user : newUser;
            metadata.group = newGroup == -1 ? metadata.group : newGroup;
            if (!metadata.isFolder()) {
                boolean groupRuns = (metadata.mode & 0010) != 0;
                metadata.mode &= ~(FileStatus.SETUID | (groupRuns ? FileStatus.SETGID : 0));
                edit.removeAttribute(inode, ViewContent.CAPABILITIES);
            }
        });
    }

    @Override
    public void setTimes(FileStatus.Time accessed, FileStatus.Time modified) throws SystemError {
        change((edit, inode) -> {
            Metadata metadata = edit.touch(inode);
            metadata.accessed = timeFor(accessed, metadata.accessed, edit.now);
            metadata.modified = timeFor(modified, metadata.modified, edit.now);
        });
    }

    @Override
    public byte[] attribute(String name, int maxBytes) throws SystemError {
        return get(() -> Optional.ofNullable(inode().attributes.get(name))
                .orElseThrow(() -> new SystemError(SystemError.ENODATA)));
    }

    @Override
    public List<String> attributeNames() throws SystemError {
        return get(() -> List.copyOf(inode().attributes.keySet()));
    }

    @Override
    public void setAttribute(String name, byte[] value, int flags) throws SystemError {
        change((edit, inode) -> {
            boolean exists = inode.attributes.containsKey(name);
            ViewFolder.require(!exists || (flags & ONLY_CREATE) == 0, SystemError.EEXIST);
            ViewFolder.require(exists || (flags & ONLY_REPLACE) == 0, SystemError.ENODATA);
            int others = inode.attributes.entrySet().stream()
                    .filter(other -> !other.getKey().equals(name))
                    .mapToInt(other -> other.getKey().length() + other.getValue().length)
                    .sum();
            ViewFolder.require(others + name.length() + value.length <= MAX_ATTRIBUTE_BYTES, SystemError.ENOSPC);
            edit.setAttribute(inode, name, value);
        });
    }

    @Override
    public void removeAttribute(String name) throws SystemError {
        change((edit, inode) -> {
            ViewFolder.require(inode.attributes.containsKey(name), SystemError.ENODATA);
            edit.removeAttribute(inode, name);
        });
    }

    @Override
    public byte[] read(long position, int bytes) throws SystemError {
        return get(() -> content().read(position, bytes));
    }

    @Override
    public int write(ByteBuffer bytes, long position, boolean atEnd) throws SystemError {
        return get(() -> {
            int written = toWrite().write(bytes, atEnd ? inode().metadata.size : position);
            tell(Inotify.MODIFIED);
            return written;
        });
    }

    @Override
    public long seek(long position, int whence) throws SystemError {
        return get(() -> content().seek(position, whence));
    }

    @Override
    public void truncate(long size) throws SystemError {
        run(() -> {
            toWrite().truncate(size);
            tell(Inotify.MODIFIED);
        });
    }

    @Override
    public void allocate(int mode, long position, long bytes) throws SystemError {
        run(() -> {
            toWrite().allocate(mode, position, bytes);
            tell(Inotify.MODIFIED);
        });
    }

    @Override
    public void sync(boolean dataOnly) throws SystemError {
        run(() -> {
            if (content().hasData()) {
                content().data().sync(true);
            }
            view.sync(!dataOnly);
        });
    }

    @Override
    public boolean tryFlock(OpenFile.Lock lock) throws SystemError {
        OpenFile.Range all = new OpenFile.Range(lock, 0, Long.MAX_VALUE);
        return get(() -> {
            // As with the kernel's, the old lock goes first, or two who both want more would wait for each other.
            opening.unlockAll(this);
            return opening.tryLock(this, true, all);
        });
    }

    @Override
    public boolean tryLock(OpenFile.Range range) throws SystemError {
        return get(() -> opening.tryLock(this, false, range));
    }

    @Override
    public OpenFile.Range obstacleTo(OpenFile.Range range) throws SystemError {
        return get(() -> opening.obstacleTo(this, false, range));
    }

    @Override
    public void close() {
        synchronized (view) {
            if (!closed) {
                closed = true;
                if (isWritable()) {
                    tell(Inotify.CLOSED_AFTER_WRITING);
                }
                opening.unlockAll(this);
                view.release(id, opening);
            }
        }
    }

    private FileHandle open(long file, long folder, String name, int flags) throws SystemError {
        ViewFolder.require(
                flags == OpenFile.PATH || !view.inodes.get(file).metadata.is(Metadata.UNREADABLE), SystemError.EACCES);
        return new ViewFile(view, user, file, folder, name, flags);
    }

    private Inode inode() throws SystemError {
        return view.inodes.get(id);
    }

    private ViewFolder folder() throws SystemError {
        return ViewFolder.of(view, user, id);
    }

    private ViewContent content() throws SystemError {
        return new ViewContent(view, opening, inode());
    }

    private ViewContent toWrite() throws SystemError {
        ViewFolder.require(isWritable(), SystemError.EBADF);
        return content();
    }

    private boolean isWritable() {
        return access == OpenFile.WRITE || access == OpenFile.READ_WRITE;
    }

    private void change(Change change) throws SystemError {
        run(() -> {
            Edit edit = view.edit();
            change.make(edit, inode());
            view.commit(edit);
            tell(Inotify.ATTRIBUTES);
        });
    }

    private void tell(int kinds) {
        view.tellOthers(user, id, foundIn, foundAs, kinds);
    }

    private <T> T get(Call<T> call) throws SystemError {
        synchronized (view) {
            ViewFolder.require(!closed, SystemError.EBADF);
            return call.make();
        }
    }

    private void run(Step step) throws SystemError {
        synchronized (view) {
            ViewFolder.require(!closed, SystemError.EBADF);
            step.take();
        }
    }

    private static FileStatus.Time timeFor(FileStatus.Time asked, FileStatus.Time old, FileStatus.Time now) {
        if (asked.equals(FileStatus.Time.UNCHANGED)) {
            return old;
        }
        return asked.equals(FileStatus.Time.NOW) ? now : asked;
    }
}
