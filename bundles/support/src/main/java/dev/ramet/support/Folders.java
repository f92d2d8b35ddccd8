package dev.ramet.support;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** File operations that leave either the old state or the new one. */
public final class Folders {
    private static final int DEEP_PATH_CHARACTERS = 512;

    private Folders() {}

    /** Replaces a file's content by rename. Writers of one file must take turns. */
    public static void replace(Path file, byte[] content, boolean durable) throws IOException {
        Path draft = file.resolveSibling("." + file.getFileName() + ".new");
        try {
            Files.write(draft, content);
            CrashPoints.pass("draft");
            if (durable) {
                publish(draft, file);
            } else {
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    /** Renames a finished file, or a folder of files, into place, with everything on disk before and after. */
    public static void publish(Path draft, Path target) throws IOException {
        if (Files.isDirectory(draft)) {
            for (Path file : list(draft)) {
                sync(file);
            }
        }
        sync(draft);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        sync(requireNonNull(target.getParent()));
        CrashPoints.pass();
    }

    /** A folder's entries in name order; none if it does not exist. */
    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** Deletes a file or a tree, if it exists, without following links. */
    public static void delete(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            for (List<Path> entries = list(path); !entries.isEmpty(); entries = list(path)) {
                for (Path entry : entries) {
                    deleteWithin(path, entry);
                }
            }
        }
        Files.deleteIfExists(path);
    }

    /** A guest can nest folders deeper than a path can name. Those are moved to the top, for the next round. */
    private static void deleteWithin(Path top, Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            if (path.toString().length() > top.toString().length() + DEEP_PATH_CHARACTERS) {
                Files.move(path, top.resolve("deep-" + UUID.randomUUID()));
                return;
            }
            for (Path entry : list(path)) {
                deleteWithin(top, entry);
            }
        }
        Files.deleteIfExists(path);
    }

    /** Gives a file that is never changed a second name, replacing what has it; across file systems, by copying. */
    public static void linkOrCopy(Path file, Path name) throws IOException {
        Files.deleteIfExists(name);
        try {
            Files.createLink(name, file);
        } catch (IOException e) {
            Files.copy(file, name);
        }
    }

    /**
     * Gives a library a name that a confined program can load. A file of its own is reachable whatever the program may
     * read elsewhere, but on a {@code noexec} mount only a symbolic link will do.
     */
    public static void placeLibrary(Path library, Path name) throws IOException {
        linkOrCopy(library, name);
        if (!Files.isExecutable(name)) {
            Files.delete(name);
            Files.createSymbolicLink(name, library);
        }
    }

    public static void makeReadOnly(Path file) throws IOException {
        Files.setPosixFilePermissions(file, Set.of(PosixFilePermission.OWNER_READ));
    }

    /** Leaves who may read it as it is: a VMM that shares the file by a hard link may do so through its group. */
    public static void forbidWriting(Path file) throws IOException {
        Files.setAttribute(file, "unix:mode", (Integer) Files.getAttribute(file, "unix:mode") & 0444);
    }

    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    /** The folders and plain files in a tree, which may be changing: what goes meanwhile is left out. No link is followed. */
    public static List<Path> walk(Path top) throws IOException {
        List<Path> found = new ArrayList<>();
        Files.walkFileTree(top, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()) {
                    found.add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) {
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException failure) {
                found.add(folder);
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }

    /** A new private folder, which the clean-up deletes. Its parent is made if it is missing. */
    public static Path temporary(Path parent, String prefix, Undo cleanUp) throws IOException {
        Path folder = Files.createTempDirectory(Files.createDirectories(parent), prefix);
        cleanUp.add(() -> delete(folder));
        return folder;
    }

    /** A new file beside one that a user has named, to be published in its place once it is whole. */
    public static Path draftOf(Path file, Undo cleanUp) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException(file + " is not a plain file");
        }
        Path draft = Files.createTempFile(requireNonNull(file.getParent()), ".ramet-export", "");
        cleanUp.add(() -> Files.deleteIfExists(draft));
        return draft;
    }
}
