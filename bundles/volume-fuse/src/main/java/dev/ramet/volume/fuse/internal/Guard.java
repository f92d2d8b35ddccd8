package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.Mount;
import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.SystemError;

/** What a guest may not do to the host, whatever its own kernel lets through. */
record Guard(Mount mount) {
    private static final int PRIVILEGES = FileStatus.SETUID | FileStatus.SETGID;

    void requireWritable() throws SystemError {
        if (mount.readOnly()) {
            throw new SystemError(SystemError.EROFS);
        }
    }

    /** For a mode, with its type, that a file is about to get or to have under another name. */
    void requireAllowed(int mode) throws SystemError {
        int type = mode & FileStatus.TYPE;
        boolean isDevice = type == FileStatus.CHARACTER_DEVICE || type == FileStatus.BLOCK_DEVICE;
        if ((isDevice && !mount.devices()) || (isPrivileged(mode) && !mount.setuid())) {
            throw new SystemError(SystemError.EPERM);
        }
    }

    /**
     * Called before a file's content changes, since the kernel would leave these bits on for root. Returns whether they went.
     *
     * @param asked whether the guest wants what a local disk does for an ordinary user
     */
    boolean dropPrivileges(FileHandle file, boolean asked) throws SystemError {
        int mode = mount.setuid() && !asked ? 0 : file.status().mode();
        if (!isPrivileged(mode)) {
            return false;
        }
        boolean groupRuns = (mode & 0010) != 0;
        file.setMode(mode & ~FileStatus.TYPE & ~(groupRuns || !mount.setuid() ? PRIVILEGES : FileStatus.SETUID));
        return true;
    }

    boolean showsAttribute(String name) {
        return showsAttribute(name, mount.setuid());
    }

    /** Other kinds would change what the host allows: ACLs, labels, overlay markers. */
    static boolean showsAttribute(String name, boolean setuid) {
        return (name.startsWith("user.") && !name.equals(Owners.InAttribute.NAME))
                || (setuid && name.equals("security.capability"));
    }

    private static boolean isPrivileged(int mode) {
        return (mode & FileStatus.TYPE) == FileStatus.REGULAR && (mode & PRIVILEGES) != 0;
    }
}
