package dev.ramet.core.internal.confinement;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file's group and mode. Rights are the three bits that a mode has for one class of users. */
record Ownership(int group, int mode) {
    static Ownership of(Path file) throws IOException {
        return new Ownership(
                (Integer) Files.getAttribute(file, "unix:gid"),
                (Integer) Files.getAttribute(file, "unix:mode") & 07777);
    }

    boolean admits(int member, int rights) {
        return ((group == member ? mode >> 3 : mode) & rights) == rights;
    }

    /** Changes the file only if the group lacks these rights. */
    void open(Path file, int member, int rights) throws IOException {
        if (!admits(member, rights)) {
            new Ownership(member, mode | rights << 3).applyTo(file);
        }
    }

    void applyTo(Path file) throws IOException {
        Files.setAttribute(file, "unix:gid", group);
        Files.setAttribute(file, "unix:mode", mode);
    }
}
