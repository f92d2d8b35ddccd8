package dev.ramet.hypervisor.gvisor.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ramet.api.RametException;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.Digests;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * One EROFS copy of each image that a sandbox has used, since gVisor reads no squashfs. An entry has a hard link to the image's own
 * file, and goes once that is the last: no image, VM or snapshot has it then.
 */
final class ErofsCache implements AutoCloseable {
    static final HostTool SQFS2TAR = new HostTool("sqfs2tar", "squashfs-tools-ng");

    private static final String SOURCE = "source";
    private static final String COPY = "image.erofs";
    private static final String DIGEST = "sha256";
    private static final byte[] SQUASHFS_MAGIC = {'h', 's', 'q', 's'};
    private static final Duration ROUND = Duration.ofSeconds(5);

    private final Path root;
    private final NameLocks converting = new NameLocks();
    private final Thread sweeper;

    ErofsCache(Path root) {
        this.root = root;
        sweeper = Thread.ofVirtual().name("EROFS sweeper").start(this::sweepInRounds);
    }

    /** Gives the copy of this image a further name, and returns its digest. */
    String link(Path squashfs, Path name) throws IOException {
        if (Files.isSymbolicLink(squashfs)) {
            return linkShared(squashfs.toRealPath(), name);
        }
        // The entry's own link keeps the number from being used again.
        String key = Files.getAttribute(squashfs, "unix:ino").toString();
        Path entry = root.resolve(key);
        try (NameLocks.Hold _ = converting.take(List.of(key))) {
            // A home that has been copied has other numbers.
            if (!Files.exists(entry.resolve(DIGEST)) || !Files.isSameFile(squashfs, entry.resolve(SOURCE))) {
                convert(squashfs, entry);
            }
            Folders.linkOrCopy(entry.resolve(COPY), name);
            return Files.readString(entry.resolve(DIGEST));
        }
    }

    /** An image in a node's cache has its copy beside it, so that the node's pods share that too, and it goes with the image. */
    private String linkShared(Path squashfs, Path name) throws IOException {
        Path entry = Files.createDirectories(Path.of(squashfs + ".erofs"));
        try (NameLocks.Hold _ = converting.take(List.of(entry.toString()));
                FileChannel amongPods = FileChannel.open(entry.resolve("lock"), CREATE, WRITE);
                FileLock _ = amongPods.lock()) {
            if (!Files.exists(entry.resolve(DIGEST))) {
                Files.deleteIfExists(entry.resolve(COPY));
                write(squashfs, entry);
            }
        }
        Files.deleteIfExists(name);
        Files.createSymbolicLink(name, entry.resolve(COPY));
        return Files.readString(entry.resolve(DIGEST));
    }

    @Override
    public void close() {
        sweeper.interrupt();
    }

    private static void convert(Path squashfs, Path entry) throws IOException {
        Folders.delete(entry);
        try (Undo undo = new Undo()) {
            undo.add(() -> Folders.delete(entry));
            Files.createLink(Files.createDirectories(entry).resolve(SOURCE), squashfs);
            write(squashfs, entry);
            undo.keep();
        }
    }

    /** The digest comes last, and says that the copy is whole. */
    private static void write(Path squashfs, Path entry) throws IOException {
        try (ErofsWriter writer = new ErofsWriter(entry.resolve(COPY))) {
            if (!isBlank(squashfs)) {
                copy(squashfs, writer);
            }
            writer.finish();
        }
        Files.setPosixFilePermissions(entry.resolve(COPY), PosixFilePermissions.fromString("r--r--r--"));
        Folders.sync(entry.resolve(COPY));
        Folders.replace(entry.resolve(DIGEST), Digests.of(entry.resolve(COPY)).getBytes(UTF_8), true);
    }

    /** As the boot probe's image is. */
    private static boolean isBlank(Path image) throws IOException {
        try (InputStream in = Files.newInputStream(image)) {
            return Arrays.equals(in.readNBytes(SQUASHFS_MAGIC.length), new byte[SQUASHFS_MAGIC.length]);
        }
    }

    private static void copy(Path squashfs, ErofsWriter writer) throws IOException {
        Process reader = SQFS2TAR.command("--root-becomes", ".", "--no-xattr", squashfs.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (InputStream in = reader.getInputStream()) {
            TarReader tar = new TarReader(in);
            for (TarEntry entry = tar.next(); entry != null; entry = tar.next()) {
                writer.add(entry, tar.content());
            }
            in.transferTo(OutputStream.nullOutputStream());
            if (reader.onExit().join().exitValue() != 0) {
                throw new IOException("sqfs2tar cannot read the image");
            }
        } finally {
            reader.destroyForcibly();
        }
    }

    private void sweepInRounds() {
        try {
            while (true) {
                sweep();
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException e) {
            // The next daemon carries on.
        }
    }

    private void sweep() {
        try {
            for (Path entry : Folders.list(root)) {
                try (NameLocks.Hold _ = converting.take(List.of(String.valueOf(entry.getFileName())))) {
                    Path source = entry.resolve(SOURCE);
                    if (!Files.exists(source) || (Integer) Files.getAttribute(source, "unix:nlink") == 1) {
                        Folders.delete(entry);
                    }
                }
            }
        } catch (IOException | RametException e) {
            System.getLogger(ErofsCache.class.getName())
                    .log(Level.INFO, "cannot clear unused images: " + e.getMessage());
        }
    }
}
