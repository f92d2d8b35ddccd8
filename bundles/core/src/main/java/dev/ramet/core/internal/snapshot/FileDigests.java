package dev.ramet.core.internal.snapshot;

import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** SHA-256 over a file's size and each 4 KiB page that is not all zeros, with its offset; so holes cost nothing. */
final class FileDigests {
    private static final int MAX_REMEMBERED = 1024;

    private record Identity(Object inode, long size, FileTime modified) {}

    private final Map<Identity, String> remembered = new ConcurrentHashMap<>();

    /** Reads a file only once, though many snapshots link to it. */
    String ofUnchanging(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        Identity identity = new Identity(attributes.fileKey(), attributes.size(), attributes.lastModifiedTime());
        String digest = remembered.get(identity);
        if (digest == null) {
            digest = of(file);
            if (remembered.size() >= MAX_REMEMBERED) {
                remembered.clear();
            }
            remembered.put(identity, digest);
        }
        return digest;
    }

    static String of(Path file) throws IOException {
        MessageDigest digest = Digests.sha256();
        ByteBuffer number = ByteBuffer.allocate(Long.BYTES);
        digest.update(number.putLong(0, Files.size(file)).array());
        SparseFiles.forEachRun(file, (offset, pages) -> {
            for (int at = 0; at < pages.limit(); at += SparseFiles.PAGE_BYTES) {
                digest.update(number.putLong(0, offset + at).array());
                digest.update(pages.slice(at, Math.min(SparseFiles.PAGE_BYTES, pages.limit() - at)));
            }
        });
        return Digests.finish(digest);
    }
}
