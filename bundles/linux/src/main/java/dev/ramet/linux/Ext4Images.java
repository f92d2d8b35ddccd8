package dev.ramet.linux;

import static java.util.Objects.requireNonNull;

import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Makes ext4 file systems in sparse files. */
public final class Ext4Images {
    static final HostTool MKE2FS = new HostTool("mke2fs", "e2fsprogs");

    /** Spelled out, since the host's defaults may be newer than the guest's kernel. */
    private static final String FEATURES =
            "none,has_journal,extent,huge_file,flex_bg,uninit_bg,dir_nlink,extra_isize,sparse_super,"
                    + "large_file,filetype,dir_index,ext_attr,ea_inode";

    private static final long BLOCK_BYTES = 4096;
    private static final long BYTES_PER_INODE = 16384;
    private static final long OVERHEAD_BYTES = 64L << 20;

    private Ext4Images() {}

    /** The options are those of {@code mke2fs}. */
    public static void make(Path file, long bytes, String... options) throws IOException {
        SparseFiles.create(file, bytes).close();
        List<String> arguments = new ArrayList<>(List.of("-q", "-F", "-b", "" + BLOCK_BYTES, "-I", "256", "-m", "0"));
        arguments.addAll(List.of("-J", "size=" + Math.clamp(bytes >> 23, 4, 32), "-O", FEATURES));
        arguments.addAll(List.of("-E", "lazy_itable_init=1,lazy_journal_init=1,nodiscard,root_owner=0:0"));
        arguments.addAll(List.of(options));
        arguments.add(file.toString());
        MKE2FS.run(Timeouts.seconds(3600), arguments.toArray(String[]::new));
    }

    /** Makes one that holds a copy of the folder, and has about this much room besides. */
    public static void pack(Path folder, Path file, long freeBytes) throws IOException {
        long count = 0;
        long bytes = 0;
        try (Stream<Path> all = Files.walk(folder)) {
            for (Iterator<Path> paths = all.iterator(); paths.hasNext(); count++) {
                // A block for the last bytes, one for attributes, and one that covers the inode and the entry.
                bytes += Files.readAttributes(paths.next(), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                                .size()
                        + 3 * BLOCK_BYTES;
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        long size = (bytes + bytes / 16 + OVERHEAD_BYTES + freeBytes) / BLOCK_BYTES * BLOCK_BYTES;
        make(file, size, "-N", "" + (count + 1024 + freeBytes / BYTES_PER_INODE), "-d", folder.toString());
    }
}
