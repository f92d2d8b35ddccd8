package dev.ramet.oci.tar;

import java.util.Map;

/**
 * All that is known of a file but its name and content.
 *
 * @param mode the twelve permission bits
 * @param modified seconds since 1970
 * @param size a regular file's length, holes included
 * @param linkTarget empty but for links
 */
public record Metadata(
        FileType type,
        int mode,
        long uid,
        long gid,
        long modified,
        long size,
        String linkTarget,
        int deviceMajor,
        int deviceMinor,
        Map<String, String> xattrs) {
    /** How an overlay file system marks a name that is gone. */
    public static final Metadata WHITEOUT = new Metadata(FileType.CHARACTER_DEVICE, 0, 0, 0, 0, 0, "", 0, 0, Map.of());

    public Metadata {
        xattrs = Map.copyOf(xattrs);
    }

    public static Metadata folder(int mode) {
        return new Metadata(FileType.FOLDER, mode, 0, 0, 0, 0, "", 0, 0, Map.of());
    }

    public static Metadata file(int mode, long size) {
        return new Metadata(FileType.FILE, mode, 0, 0, 0, size, "", 0, 0, Map.of());
    }

    public static Metadata symlink(String target) {
        return new Metadata(FileType.SYMLINK, 0777, 0, 0, 0, 0, target, 0, 0, Map.of());
    }

    /** Another name for this file, whose first name is {@code target}. */
    public Metadata asHardLinkTo(String target) {
        return new Metadata(FileType.HARD_LINK, mode, uid, gid, modified, 0, target, 0, 0, Map.of());
    }
}
