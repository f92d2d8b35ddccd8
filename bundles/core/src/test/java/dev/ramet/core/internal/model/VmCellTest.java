package dev.ramet.core.internal.model;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flight recorder says which files were forced to the disk. */
class VmCellTest {
    @TempDir
    private Path folder;

    @Test
    void onlyARecordThatMayBeOnDiskIsReplacedDurably() throws IOException {
        VmRecord vm = VmRecord.FORMAT.read(Path.of("src/test/resources/vm-format-1.json"));
        List<Path> draftAndFolder = List.of(folder.resolve(".vm.json.new"), folder);

        VmCell created = new VmCell(folder, vm);
        assertEquals(List.of(), syncedByAChange(created));
        assertEquals(List.of(), syncedByAChange(created));
        created.syncSoon();
        assertEquals(draftAndFolder, syncedByAChange(created));

        VmCell adopted = new VmCell(folder, vm);
        assertEquals(draftAndFolder, syncedByAChange(adopted));
    }

    private List<Path> syncedByAChange(VmCell cell) throws IOException {
        Path events = folder.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withThreshold(Duration.ZERO);
            recording.start();
            cell.note(vm -> vm.withForeground(!vm.foreground()));
            recording.stop();
            recording.dump(events);
        }
        return RecordingFile.readAllEvents(events).stream()
                .map(event -> Path.of(event.getString("path")))
                .filter(file -> file.startsWith(folder))
                .toList();
    }
}
