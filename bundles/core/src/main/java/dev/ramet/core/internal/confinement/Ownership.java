package dev.ramet.core.internal.confinement;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file's group and mode. Permissions are the three bits that a mode has for one class of users. */
record Ownership(int group, int mode) {
    static Ownership of(Path file) throws IOException {
        return new Ownership(
                (Integer) Files.getAttribute(file, "unix:gid"),
                (Integer) Files.getAttribute(file, "unix:mode") & 07777);
    }

    boolean admits(int member, int permissions) {
        return ((group == member ? mode >> 3 : mode) & permissions) == permissions;
    }

    /** Changes the file only if the group lacks these permissions. */
    void open(Path file, int member, int permissions) throws IOException {
        if (!admits(member, permissions)) {
            new Ownership(member, mode | permissions << 3).applyTo(file);
        }
    }

    void applyTo(Path file) throws IOException {
        Files.setAttribute(file, "unix:gid", group);
        Files.setAttribute(file, "unix:mode", mode);
    }
}
