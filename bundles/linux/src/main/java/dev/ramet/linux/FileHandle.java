package dev.ramet.linux;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * The calls that work from a descriptor, with the kernel's meanings and errors. {@link OpenFile} is the kernel's own; a file
 * system that lives in this process has another. Two handles that meet in one call must be of the same kind.
 */
public interface FileHandle extends AutoCloseable {
    /** Opens a path that stays below this folder. With {@link OpenFile#PATH}, its last name may be a link, which is not followed. */
    FileHandle below(String path, int flags, int mode) throws SystemError;

    /** The same file again, whatever has become of its name. */
    FileHandle reopen(int flags) throws SystemError;

    FileStatus status() throws SystemError;

    FileStatus status(String name) throws SystemError;

    OpenFile.Space space() throws SystemError;

    void makeFolder(String name, int mode) throws SystemError;

    void makeNode(String name, int mode, int device) throws SystemError;

    void makeSymbolicLink(String name, String target) throws SystemError;

    void makeHardLink(String name, FileHandle file) throws SystemError;

    void remove(String name, boolean isFolder) throws SystemError;

    void rename(String name, FileHandle folder, String newName, int flags) throws SystemError;

    /** Those from this position on that fit about so many bytes; none at the end. */
    List<OpenFile.Entry> entries(long position, int bytes) throws SystemError;

    byte[] linkTarget() throws SystemError;

    void setMode(int mode) throws SystemError;

    /** Minus one leaves either as it is. */
    void setOwner(int user, int group) throws SystemError;

    void setTimes(FileStatus.Time accessed, FileStatus.Time modified) throws SystemError;

    byte[] attribute(String name, int maxBytes) throws SystemError;

    List<String> attributeNames() throws SystemError;

    void setAttribute(String name, byte[] value, int flags) throws SystemError;

    void removeAttribute(String name) throws SystemError;

    byte[] read(long position, int bytes) throws SystemError;

    /** Returns how much it took, which is less than all only if an error will follow. */
    int write(ByteBuffer bytes, long position, boolean atEnd) throws SystemError;

    long seek(long position, int whence) throws SystemError;

    void truncate(long size) throws SystemError;

    void allocate(int mode, long position, long bytes) throws SystemError;

    void sync(boolean dataOnly) throws SystemError;

    boolean tryFlock(OpenFile.Lock lock) throws SystemError;

    /** The lock belongs to this descriptor, not to the process. */
    boolean tryLock(OpenFile.Range range) throws SystemError;

    /** What stands in the way of such a lock; its kind is {@link OpenFile.Lock#NONE} if nothing does. */
    OpenFile.Range obstacleTo(OpenFile.Range range) throws SystemError;

    @Override
    void close();
}
