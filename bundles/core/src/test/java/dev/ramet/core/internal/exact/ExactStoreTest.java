package dev.ramet.core.internal.exact;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.process.Program;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.snapshot.SnapshotArchive;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExactStoreTest {
    @Test
    void anArchiveOfAVmsRecordsIsRefusedAndNotActedOn(@TempDir Path folder) throws IOException {
        Path mark = folder.resolve("mark");
        Path content = Files.createDirectory(folder.resolve("content"));
        new Holdings(content).undoWith(new Program(List.of("/bin/touch", mark.toString()), Map.of()));
        Path archive = folder.resolve("archive");
        SnapshotArchive.write(content, archive, "", Progress.SILENT);

        ExactStore store = new ExactStore(folder.resolve("exact"));
        assertThrows(RametException.class, () -> store.importFrom(archive, "tag", Progress.SILENT));

        assertFalse(Files.exists(mark));
        assertEquals(List.of(), Folders.list(folder.resolve("exact/scratch")));
    }
}
