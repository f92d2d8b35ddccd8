package dev.ramet.api.volume;

import static java.util.Objects.requireNonNull;

/**
 * Something of the host's that a container sees at a path.
 *
 * @param driver the {@link VolumeDriver} of a share; empty for the other kinds
 * @param source an absolute path on the host, or a volume's name
 * @param target an absolute path in the container
 * @param setuid whether setuid programs and file capabilities work there, and may be made in a share
 * @param devices the same for device nodes
 */
public record Mount(
        Kind kind, String driver, String source, String target, boolean readOnly, boolean setuid, boolean devices) {
    /** Where its files are. All but a share are drives of the VM, which a snapshot captures. */
    public enum Kind {
        /** In a folder or file of the host, which clones share. */
        SHARE,
        /** In an image file. */
        DISK,
        /** In a copy of a folder, made with the VM. */
        PACKED_FOLDER,
        /** In one of the {@link Volumes}, which is made if there is none of that name. */
        VOLUME
    }

    public Mount {
        requireNonNull(kind);
        requireNonNull(driver);
        requireNonNull(source);
        requireNonNull(target);
    }

    public Mount at(String newSource, String newTarget) {
        return new Mount(kind, driver, newSource, newTarget, readOnly, setuid, devices);
    }
}
