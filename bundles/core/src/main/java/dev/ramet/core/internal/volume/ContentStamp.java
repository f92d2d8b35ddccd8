package dev.ramet.core.internal.volume;

import dev.ramet.linux.SharedMappings;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells whether a folder or file of the host has changed, from the identities, sizes and times of all that it holds.
 *
 * @param newest when the last of them was changed
 */
public record ContentStamp(long digest, Instant newest) {
    /** Empty if a change could leave no trace: a process has a file mapped for writing, or a part cannot be read. */
    public static Optional<ContentStamp> of(Path source) {
        try {
            Walk walk = new Walk(SharedMappings.writableInodes());
            Files.walkFileTree(source, walk);
            return Optional.of(new ContentStamp(walk.digest, walk.newest));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The same for an image file, whose group and mode Ramet itself changes while a VM has it. */
    public static Optional<ContentStamp> ofImage(Path file) {
        try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(new ContentStamp(
                    digestOf(found, found.creationTime()),
                    found.lastModifiedTime().toInstant()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static long digestOf(BasicFileAttributes file, FileTime changed) {
        String facts = "%s %d %s %s".formatted(file.fileKey(), file.size(), file.lastModifiedTime(), changed);
        return Long.parseUnsignedLong(Digests.hex(Digests.of(RawText.encode(facts))), 0, 16, 16);
    }

    /** The digests are summed, since a folder lists its names in no set order. */
    private static final class Walk extends SimpleFileVisitor<Path> {
        private final Set<Long> mapped;
        long digest;
        Instant newest = Instant.EPOCH;

        Walk(Set<Long> mapped) {
            this.mapped = mapped;
        }

        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes found) throws IOException {
            return visitFile(folder, found);
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes found) throws IOException {
            Map<String, Object> unix = Files.readAttributes(file, "unix:ctime,ino", LinkOption.NOFOLLOW_LINKS);
            if (!(unix.get("ctime") instanceof FileTime changed)
                    || (found.isRegularFile() && mapped.contains((Long) unix.get("ino")))) {
                throw new IOException(file + " can change without a trace");
            }
            digest += digestOf(found, changed);
            newest = changed.toInstant().isAfter(newest) ? changed.toInstant() : newest;
            return FileVisitResult.CONTINUE;
        }
    }
}
