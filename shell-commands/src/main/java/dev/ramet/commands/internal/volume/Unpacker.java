package dev.ramet.commands.internal.volume;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes what a guest sends to the host. Whatever its members are called, they land under the one name that was asked for,
 * through no link; and none becomes a device or a setuid file.
 */
final class Unpacker {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MAX_PATH_BYTES = 4096;

    private record Folder(List<String> names, Metadata metadata) {}

    private final Path base;
    /** Null if the members go straight into the base. */
    private final @Nullable String top;

    private final boolean mustBeFolder;
    private final Progress progress;
    private final List<Folder> folders = new ArrayList<>();
    private final String draftName = ".ramet-cp-" + UUID.randomUUID();

    /** As with cp, a destination that is a folder gets the source inside it, and any other becomes the copy. */
    Unpacker(Path destination, boolean endsInSlash, String sourceName, Progress progress) throws IOException {
        this.progress = progress;
        Path real = Files.exists(destination) ? destination.toRealPath() : destination;
        boolean into = Files.isDirectory(real);
        base = into ? real : requireNonNull(real.getParent()).toRealPath();
        top = !into ? String.valueOf(real.getFileName()) : sourceName.equals(".") ? null : sourceName;
        mustBeFolder = top == null || (endsInSlash && !into);
    }

    void unpack(TarReader tar) throws IOException {
        try (OpenFile root = OpenFile.open(base, OpenFile.PATH)) {
            boolean first = true;
            for (TarEntry entry = tar.next(); entry != null; entry = tar.next(), first = false) {
                if (first && mustBeFolder && entry.metadata().type() != FileType.FOLDER) {
                    throw new IOException("the destination is not an existing folder");
                }
                try {
                    add(root, place(entry.path()), entry.metadata(), tar.content());
                } catch (SystemError e) {
                    throw new IOException(TarEntry.printable(entry.path()) + ": " + e.getMessage(), e);
                }
            }
            // Last, since a folder may be read-only, and filling it changes its time.
            for (Folder folder : folders.reversed()) {
                try (OpenFile file = open(root, folder.names())) {
                    describe(file, folder.metadata());
                }
            }
        }
    }

    private List<String> place(String path) throws IOException {
        if (path.length() > MAX_PATH_BYTES) {
            throw new SystemError(SystemError.ENAMETOOLONG);
        }
        int slash = path.indexOf('/');
        Stream<String> below = TarEntry.components(slash < 0 ? "" : path.substring(slash)).stream()
                .map(Unpacker::asText);
        return Stream.concat(Stream.ofNullable(top), below).toList();
    }

    private void add(OpenFile root, List<String> names, Metadata file, InputStream content) throws IOException {
        if (names.isEmpty()) {
            return;
        }
        if (file.type().isDevice()) {
            progress.notice("Leaving out " + RawText.tame(String.join("/", names)) + ", a device");
            return;
        }
        String name = names.getLast();
        try (OpenFile folder = open(root, names.subList(0, names.size() - 1))) {
            int present = typeAt(folder, name);
            if (file.type() == FileType.FOLDER) {
                if (present != FileStatus.FOLDER) {
                    folder.makeFolder(name, 0700);
                }
                folders.add(new Folder(names, file));
            } else if (present == FileStatus.CHARACTER_DEVICE
                    || present == FileStatus.BLOCK_DEVICE
                    || present == FileStatus.SOCKET) {
                throw new SystemError(SystemError.EEXIST);
            } else {
                replace(root, folder, name, file, content);
            }
        }
    }

    /** By rename, so that a copy that fails leaves the old file whole. */
    private void replace(OpenFile root, OpenFile folder, String name, Metadata file, InputStream content)
            throws IOException {
        try {
            switch (file.type()) {
                case SYMLINK -> folder.makeSymbolicLink(draftName, asText(file.linkTarget()));
                case FIFO -> folder.makeNode(draftName, FileStatus.FIFO | 0600, 0);
                case HARD_LINK -> {
                    try (OpenFile original = open(root, place(file.linkTarget()))) {
                        folder.makeHardLink(draftName, original);
                    }
                }
                default -> write(folder, content);
            }
            if (file.type() != FileType.HARD_LINK) {
                try (OpenFile draft = folder.below(draftName, OpenFile.PATH, 0)) {
                    describe(draft, file);
                }
            }
            folder.rename(draftName, folder, name, 0);
        } finally {
            if (typeAt(folder, draftName) != 0) {
                folder.remove(draftName, false);
            }
        }
    }

    private void write(OpenFile folder, InputStream content) throws IOException {
        try (OpenFile out = folder.below(draftName, OpenFile.WRITE | OpenFile.CREATE_NEW, 0600)) {
            long position = 0;
            for (byte[] bytes = content.readNBytes(BUFFER_BYTES);
                    bytes.length > 0;
                    bytes = content.readNBytes(BUFFER_BYTES)) {
                for (int done = 0; done < bytes.length; ) {
                    done += out.write(ByteBuffer.wrap(bytes, done, bytes.length - done), position + done, false);
                }
                position += bytes.length;
            }
        }
    }

    private static void describe(OpenFile file, Metadata metadata) throws SystemError {
        if (metadata.type() != FileType.SYMLINK) {
            file.setMode(metadata.mode() & (metadata.type() == FileType.FOLDER ? 03777 : 0777));
        }
        file.setTimes(FileStatus.Time.NOW, new FileStatus.Time(metadata.modified(), 0));
    }

    private static OpenFile open(OpenFile root, List<String> names) throws SystemError {
        return root.below(names.isEmpty() ? "." : String.join("/", names), OpenFile.PATH, 0);
    }

    /** Zero if there is nothing. */
    private static int typeAt(OpenFile folder, String name) throws SystemError {
        try {
            return folder.status(name).type();
        } catch (SystemError e) {
            if (e.number() == SystemError.ENOENT) {
                return 0;
            }
            throw e;
        }
    }

    private static String asText(String bytes) {
        return RawText.decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1)));
    }
}
