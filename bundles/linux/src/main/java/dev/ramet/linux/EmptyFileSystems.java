package dev.ramet.linux;

import dev.ramet.api.Availability;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Patience;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Empty ext4 file systems for new disks to start from. Each size is made once, and kept in one folder. */
public final class EmptyFileSystems {
    private static final HostTool MKE2FS = new HostTool("mke2fs", "e2fsprogs");

    /** Spelled out, since the host's defaults may be newer than the guest's kernel. */
    private static final String FEATURES =
            "none,has_journal,extent,huge_file,flex_bg,uninit_bg,dir_nlink,extra_isize,sparse_super,"
                    + "large_file,filetype,dir_index,ext_attr,ea_inode";

    private final Path folder;

    public EmptyFileSystems(Path folder) {
        this.folder = folder;
    }

    public Availability availability() {
        return MKE2FS.availability();
    }

    /** A read-only raw file. */
    public synchronized Path ofSize(long bytes) throws IOException {
        Path file = folder.resolve("empty-ext4-v1-" + bytes + ".raw");
        if (Files.exists(file)) {
            return file;
        }
        Path draft = Files.createDirectories(folder).resolve("draft");
        Files.deleteIfExists(draft);
        try (Undo undo = new Undo()) {
            undo.add(() -> Files.deleteIfExists(draft));
            SparseFiles.create(draft, bytes).close();
            MKE2FS.run(
                    Patience.seconds(120),
                    "-q",
                    "-F",
                    "-b",
                    "4096",
                    "-I",
                    "256",
                    "-m",
                    "0",
                    "-J",
                    "size=32",
                    "-O",
                    FEATURES,
                    "-E",
                    "lazy_itable_init=1,lazy_journal_init=1,nodiscard,root_owner=0:0",
                    draft.toString());
            Folders.makeReadOnly(draft);
            Folders.publish(draft, file);
        }
        return file;
    }
}
