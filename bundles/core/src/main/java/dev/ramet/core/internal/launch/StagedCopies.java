package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Copy;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestStreams;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Copies into a VM that has not started yet. They wait in its folder, in order, for its container to be made. */
public record StagedCopies(VmCell cell) {
    static final String FOLDER = "staged";
    private static final StoredFormat<Target> FORMAT = StoredFormat.first("staged copy", Target.class);

    record Target(String path, Copy.Mode mode) {}

    boolean isEmpty() {
        return !Files.exists(folder());
    }

    /** The note is written last, so an archive without one counts for nothing. */
    public void add(String path, Copy.Mode mode, Copy.Writer writer) throws IOException {
        Path note = Files.createDirectories(folder())
                .resolve("%08d.json".formatted(Folders.list(folder()).size()));
        try (Undo undo = new Undo()) {
            undo.add(() -> Files.deleteIfExists(archiveOf(note)));
            try (FileOutputStream file = new FileOutputStream(archiveOf(note).toFile());
                    OutputStream out = new BufferedOutputStream(file)) {
                writer.write(out);
                out.flush();
                file.getFD().sync();
            }
            FORMAT.write(note, new Target(path, mode));
            undo.keep();
        }
    }

    /** One that the guest refuses fails this start, and is left out of the next. */
    void deliver(Agent agent) {
        try {
            for (Path note : Folders.list(folder())) {
                if (note.toString().endsWith(".json")) {
                    deliver(agent, note, FORMAT.read(note));
                }
            }
        } catch (IOException e) {
            throw RametException.cannot("make a copy that was asked for before the start", e);
        }
    }

    void clear() {
        try {
            Folders.delete(folder());
        } catch (IOException e) {
            throw RametException.cannot("clear the VM's folder", e);
        }
    }

    private void deliver(Agent agent, Path note, Target target) throws IOException {
        try {
            GuestFiles.unpack(
                    agent, cell.record(), target.path(), target.mode(), out -> Files.copy(archiveOf(note), out));
        } catch (GuestStreams.Refused e) {
            Files.move(note, note.resolveSibling(note.getFileName() + ".refused"));
            throw e;
        }
    }

    private Path folder() {
        return cell.folder().resolve(FOLDER);
    }

    private static Path archiveOf(Path note) {
        return note.resolveSibling(note.getFileName() + ".tar");
    }
}
