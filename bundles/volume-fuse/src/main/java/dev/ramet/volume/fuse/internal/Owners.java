package dev.ramet.volume.fuse.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.volume.fuse.internal.view.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How owners and modes are kept on the host. */
sealed interface Owners {
    static Owners forThisProcess() throws IOException {
        try (FileHandle process = OpenFile.open(Path.of("/proc/self"), OpenFile.PATH)) {
            FileStatus own = process.status();
            return own.user() == 0 ? new AsTheyAre() : new InAttribute(own.user(), own.group());
        }
    }

    Ownership of(FileHandle file, FileStatus status);

    /** Minus one leaves either as it is. As on a local disk, the setuid bits go. */
    void setOwner(FileHandle file, int user, int group) throws SystemError;

    void setMode(FileHandle file, int mode) throws SystemError;

    /** Root's way. */
    record AsTheyAre() implements Owners {
        @Override
        public Ownership of(FileHandle file, FileStatus status) {
            return new Ownership(status.user(), status.group(), status.mode() & ~FileStatus.TYPE);
        }

        @Override
        public void setOwner(FileHandle file, int user, int group) throws SystemError {
            file.setOwner(user, group);
        }

        @Override
        public void setMode(FileHandle file, int mode) throws SystemError {
            file.setMode(mode);
        }
    }

    /**
     * An ordinary user's way. Their files are root's in the guest, and another owner is noted in an attribute. So are the
     * owner's permissions that the guest has taken away, which the server needs in order to act for the guest's root.
     */
    record InAttribute(int user, int group) implements Owners {
        static final String NAME = "user.ramet.owner";
        private static final int NOBODY = 65534;
        private static final Pattern VALUE = Pattern.compile("1:(\\d{1,10}):(\\d{1,10}):([0-7]00|0)");

        @Override
        public Ownership of(FileHandle file, FileStatus status) {
            int mode = status.mode() & ~FileStatus.TYPE;
            if (status.user() != user) {
                return new Ownership(NOBODY, status.group() == group ? 0 : NOBODY, mode);
            }
            try {
                Matcher noted = VALUE.matcher(new String(file.attribute(NAME, 64), US_ASCII));
                if (noted.matches()) {
                    return new Ownership(
                            (int) Long.parseLong(noted.group(1)),
                            (int) Long.parseLong(noted.group(2)),
                            mode & ~Integer.parseInt(noted.group(3), 8));
                }
            } catch (SystemError e) {
                // It has none.
            }
            return new Ownership(0, 0, mode);
        }

        @Override
        public void setOwner(FileHandle file, int newUser, int newGroup) throws SystemError {
            file.setOwner(-1, -1);
            FileStatus status = file.status();
            Ownership now = of(file, status);
            set(
                    file,
                    status,
                    new Ownership(
                            newUser == -1 ? now.user() : newUser, newGroup == -1 ? now.group() : newGroup, now.mode()));
        }

        @Override
        public void setMode(FileHandle file, int mode) throws SystemError {
            FileStatus status = file.status();
            Ownership now = of(file, status);
            set(file, status, new Ownership(now.user(), now.group(), mode));
        }

        /** Only files and folders have attributes; the rest stay root's. */
        private void set(FileHandle file, FileStatus status, Ownership wanted) throws SystemError {
            int needed = status.type() == FileStatus.FOLDER ? 0700 : status.type() == FileStatus.REGULAR ? 0600 : 0;
            if (status.type() != FileStatus.LINK) {
                file.setMode(wanted.mode() | needed);
            }
            if (needed == 0) {
                return;
            }
            int hidden = needed & ~wanted.mode();
            boolean isRoots = wanted.user() == 0 && wanted.group() == 0;
            try {
                if (isRoots && hidden == 0) {
                    file.removeAttribute(NAME);
                } else {
                    String value = "1:" + Integer.toUnsignedString(wanted.user()) + ":"
                            + Integer.toUnsignedString(wanted.group()) + ":" + Integer.toOctalString(hidden);
                    file.setAttribute(NAME, value.getBytes(US_ASCII), 0);
                }
            } catch (SystemError e) {
                if (e.number() == SystemError.EOPNOTSUPP) {
                    file.setMode(wanted.mode());
                } else if (e.number() != SystemError.ENODATA) {
                    throw e;
                }
            }
        }
    }
}
