package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Fits an entry's metadata to what Linux and squashfs can hold. */
final class MetadataFilter {
    static final int MAX_PATH_BYTES = 4095;
    static final int MAX_NAME_BYTES = 255;

    private static final long MAX_UNSIGNED_INT = 0xffff_ffffL;
    private static final int MAX_DEVICE_MAJOR = 0xfff;
    private static final int MAX_DEVICE_MINOR = 0xf_ffff;
    private static final int MAX_XATTR_BYTES = 65_536;
    private static final Pattern STORABLE_XATTR = Pattern.compile("(?:user|trusted|security)\\.[^\\x00]+");

    private boolean droppedAcls;

    Metadata apply(Metadata given) throws IOException {
        if (given.uid() < 0 || given.uid() >= MAX_UNSIGNED_INT || given.gid() < 0 || given.gid() >= MAX_UNSIGNED_INT) {
            throw new IOException("its owner %d:%d is out of range".formatted(given.uid(), given.gid()));
        }
        if ((given.deviceMajor() & ~MAX_DEVICE_MAJOR) != 0 || (given.deviceMinor() & ~MAX_DEVICE_MINOR) != 0) {
            throw new IOException("its device number is out of range");
        }
        if (given.size() < 0) {
            throw new IOException("its size is negative");
        }
        String target = given.linkTarget();
        if (given.type() == FileType.SYMLINK
                && (target.isEmpty() || target.length() > MAX_PATH_BYTES || target.contains("\0"))) {
            throw new IOException("its link target is empty, too long or holds a zero byte");
        }
        return new Metadata(
                given.type(),
                AccessList.modeWithout(given.xattrs().getOrDefault(AccessList.ATTRIBUTE, ""), given.mode()),
                given.uid(),
                given.gid(),
                Math.clamp(given.modified(), 0, MAX_UNSIGNED_INT),
                given.size(),
                target,
                given.deviceMajor(),
                given.deviceMinor(),
                storable(given.xattrs()));
    }

    boolean droppedAcls() {
        return droppedAcls;
    }

    private Map<String, String> storable(Map<String, String> xattrs) throws IOException {
        Map<String, String> kept = new HashMap<>();
        for (Map.Entry<String, String> xattr : xattrs.entrySet()) {
            String name = xattr.getKey();
            droppedAcls |= name.startsWith("system.posix_acl_");
            // The guest's overlay file system would take trusted.overlay attributes as instructions.
            if (STORABLE_XATTR.matcher(name).matches() && !name.startsWith("trusted.overlay.")) {
                if (name.length() > MAX_NAME_BYTES || xattr.getValue().length() > MAX_XATTR_BYTES) {
                    throw new IOException("an extended attribute is larger than Linux allows");
                }
                kept.put(name, xattr.getValue());
            }
        }
        return kept;
    }
}
