package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.Metadata;
import java.io.IOException;

/** Bounds the memory and time that one image can take. Entries count even if a later layer removes them. */
final class Budget {
    private static final int MAX_ENTRIES = 1_000_000;
    private static final long MAX_TEXT_BYTES = 64L << 20;
    private static final long MAX_CONTENT_BYTES = 1L << 40;

    /** About what the JVM needs to hold one attribute, beyond its text. */
    private static final int XATTR_OVERHEAD_BYTES = 96;

    private int entries;
    private long textBytes;
    private long contentBytes;

    void charge(String name, Metadata metadata) throws IOException {
        if (++entries > MAX_ENTRIES) {
            throw new IOException("the image has more than " + MAX_ENTRIES + " entries");
        }
        textBytes += name.length() + metadata.linkTarget().length();
        metadata.xattrs().forEach((key, value) -> textBytes += key.length() + value.length() + XATTR_OVERHEAD_BYTES);
        if (textBytes > MAX_TEXT_BYTES) {
            throw new IOException("the image has more than 64 MiB of names, link targets and extended attributes");
        }
        if (metadata.size() > MAX_CONTENT_BYTES - contentBytes) {
            throw new IOException("the image has more than 1 TiB of content, holes included");
        }
        contentBytes += metadata.size();
    }
}
